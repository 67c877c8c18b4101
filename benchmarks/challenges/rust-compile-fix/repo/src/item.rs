/// Some units of one product.
#[derive(Debug, Clone, PartialEq)]
pub struct Item {
    pub name: String,
    pub quantity: u32,
    pub unit_cents: u64,
}

impl Item {
    pub fn new(name: &str, quantity: u32, unit_cents: u64) -> Self {
        Item {
            name,
            quantity,
            unit_cents,
        }
    }

    /// What all the units are worth, in cents.
    pub fn value(&self) -> u64 {
        self.unit_cents * self.quantity
    }
}
