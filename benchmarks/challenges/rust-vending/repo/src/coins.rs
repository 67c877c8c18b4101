/// The coins that the machine can give as change. It holds a few dozen at most.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CoinBox {
    /// Largest first.
    coins: Vec<u32>,
}

impl CoinBox {
    pub fn add(&mut self, coins: &[u32]) {
        self.coins.extend(coins);
        self.coins.sort_by(|a, b| b.cmp(a));
    }

    pub fn total(&self) -> u32 {
        self.coins.iter().sum()
    }

    /// Takes out coins worth exactly `amount`, largest first, or returns `None` if no coins add up to it.
    /// Where there is a choice, it gives the largest coin that it can, then again the largest, and so on.
    pub fn pay_out(&mut self, amount: u32) -> Option<Vec<u32>> {
        let mut owed = amount;
        let mut paid = Vec::new();
        while owed > 0 {
            let place = self.coins.iter().position(|&coin| coin <= owed)?;
            let coin = self.coins.remove(place);
            owed -= coin;
            paid.push(coin);
        }
        Some(paid)
    }
}
