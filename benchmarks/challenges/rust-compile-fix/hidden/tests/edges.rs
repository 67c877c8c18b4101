use stockroom::{Item, Stock};

#[test]
fn large_values_are_not_cut_short() {
    assert_eq!(Item::new("press", 3, 5_000_000_000).value(), 15_000_000_000);
}

#[test]
fn prices_keep_two_decimals() {
    assert_eq!(Item::new("pin", 10, 5).to_string(), "10 x pin @ 0.05");
    assert_eq!(Item::new("oak door", 1, 30000).to_string(), "1 x oak door @ 300.00");
}

#[test]
fn names_are_kept_as_given() {
    assert_eq!(Item::new("M8 Nut", 1, 9).name, "M8 Nut");
}

#[test]
fn an_empty_stock_holds_nothing() {
    let stock = Stock::default();
    assert_eq!(stock.quantity("pin"), 0);
    assert_eq!(stock.value(), 0);
    assert_eq!(stock.listing(), "");
}
