//! Keeps count of what is in a stockroom.

mod item;

pub use item::Item;

#[derive(Debug, Default)]
pub struct Stock {
    items: Vec<Item>,
}

impl Stock {
    /// Takes in a delivery. Units of a known product join those in stock, at the old price.
    pub fn receive(&mut self, item: Item) {
        match self.items.iter_mut().find(|held| held.name == item.name) {
            Some(held) => held.quantity += item.quantity,
            None => self.items.push(item),
        }
    }

    /// The units in stock of a product; 0 for one that was never received.
    pub fn quantity(&self, name: &str) -> u32 {
        let found = self.items.iter().find(|item| item.name == name);
        found.map(|item| item.quantity)
    }

    /// What the whole stock is worth, in cents.
    pub fn value(&self) -> u64 {
        self.items.iter().map(Item::value).sum()
    }

    /// One line for each product, in the order in which they first arrived.
    pub fn listing(&self) -> String {
        let lines: Vec<String> = self.items.iter().map(|item| format!("{item}")).collect();
        lines.join("\n")
    }
}
