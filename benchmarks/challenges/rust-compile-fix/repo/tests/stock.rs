use stockroom::{Item, Stock};

fn stock() -> Stock {
    let mut stock = Stock::default();
    stock.receive(Item::new("bolt", 3, 25));
    stock.receive(Item::new("hinge", 2, 1250));
    stock
}

#[test]
fn an_item_is_worth_all_its_units() {
    assert_eq!(Item::new("bolt", 3, 25).value(), 75);
}

#[test]
fn deliveries_of_one_product_add_up() {
    let mut stock = stock();
    stock.receive(Item::new("bolt", 4, 30));
    assert_eq!(stock.quantity("bolt"), 7);
}

#[test]
fn an_unknown_product_has_no_units() {
    assert_eq!(stock().quantity("washer"), 0);
}

#[test]
fn the_stock_is_worth_all_its_items() {
    assert_eq!(stock().value(), 2575);
}

#[test]
fn the_listing_has_a_line_for_each_product() {
    assert_eq!(stock().listing(), "3 x bolt @ 0.25\n2 x hinge @ 12.50");
}
