//! A snack machine. Money is in cents.

mod coins;
mod machine;
mod shelf;

pub use coins::CoinBox;
pub use machine::{Machine, Refusal};
pub use shelf::Shelf;
