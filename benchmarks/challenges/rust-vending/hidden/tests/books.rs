use vending::{CoinBox, Machine};

fn coin_box(coins: &[u32]) -> CoinBox {
    let mut held = CoinBox::default();
    held.add(coins);
    held
}

#[test]
fn change_is_found_whenever_it_exists() {
    let mut held = coin_box(&[100, 50, 50, 20, 20, 20, 20]);
    assert_eq!(held.pay_out(210), Some(vec![100, 50, 20, 20, 20]));
    assert_eq!(held, coin_box(&[50, 20]));
}

#[test]
fn the_largest_coin_comes_first() {
    assert_eq!(
        coin_box(&[5, 5, 20, 20, 20, 50]).pay_out(60),
        Some(vec![50, 5, 5])
    );
}

#[test]
fn a_coin_is_paid_out_only_once() {
    assert_eq!(coin_box(&[20, 20]).pay_out(60), None);
}

#[test]
fn an_inserted_coin_can_come_back_as_change() {
    let mut machine = Machine::default();
    machine.shelf.refill("A1", 100, 1);
    assert_eq!(machine.buy("A1", &[20, 100]), Ok(vec![20]));
    assert_eq!(
        (machine.shelf.price("A1"), machine.coins.total()),
        (None, 100)
    );
}

#[test]
fn a_refill_sets_the_price() {
    let mut machine = Machine::default();
    machine.shelf.refill("A1", 100, 2);
    machine.shelf.refill("A1", 120, 1);
    assert_eq!(
        (machine.shelf.price("A1"), machine.shelf.count("A1")),
        (Some(120), 3)
    );
}
