use std::collections::BTreeMap;

/// The snacks, by the code of their slot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shelf {
    slots: BTreeMap<String, Slot>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Slot {
    price: u32,
    count: u32,
}

impl Shelf {
    /// Puts more snacks behind those that are in a slot, and sets the price of them all.
    pub fn refill(&mut self, code: &str, price: u32, count: u32) {
        self.slots.insert(code.to_string(), Slot { price, count });
    }

    pub fn count(&self, code: &str) -> u32 {
        self.slots.get(code).map_or(0, |slot| slot.count)
    }

    /// The price of the next snack in a slot, if there is one.
    pub fn price(&self, code: &str) -> Option<u32> {
        self.slots
            .get(code)
            .filter(|slot| slot.count > 0)
            .map(|slot| slot.price)
    }

    pub(crate) fn release(&mut self, code: &str) {
        if let Some(slot) = self.slots.get_mut(code) {
            slot.count -= 1;
        }
    }
}
