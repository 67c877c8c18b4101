use receipts::{line, receipt};

#[test]
fn a_receipt() {
    assert_eq!(
        receipt(&[("Tea", 280), ("Soup of the day", 750)]),
        [
            "Tea                 2.80",
            "Soup of the day     7.50",
            "------------------------",
            "Total              10.30",
        ]
    );
}

#[test]
fn a_long_name_is_cut() {
    assert_eq!(
        line("Toasted cheese sandwich", 640),
        "Toasted cheese san~ 6.40"
    );
}

#[test]
fn the_new_dessert() {
    assert_eq!(
        line("Petite crème brûlée maison", 1050),
        "Petite crème brûl~ 10.50"
    );
}
