use crate::{CoinBox, Shelf};

#[derive(Debug, PartialEq)]
pub enum Refusal {
    SoldOut,
    TooLittle,
    NoChange,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Machine {
    pub shelf: Shelf,
    pub coins: CoinBox,
}

impl Machine {
    /// Sells a snack and returns the change, which may include coins that were just inserted.
    /// On a refusal, the inserted coins drop back out.
    pub fn buy(&mut self, code: &str, inserted: &[u32]) -> Result<Vec<u32>, Refusal> {
        let price = self.shelf.price(code).ok_or(Refusal::SoldOut)?;
        let credit: u32 = inserted.iter().sum();
        let owed = credit.checked_sub(price).ok_or(Refusal::TooLittle)?;
        self.shelf.release(code);
        let change = self.coins.pay_out(owed).ok_or(Refusal::NoChange)?;
        self.coins.add(inserted);
        Ok(change)
    }
}
