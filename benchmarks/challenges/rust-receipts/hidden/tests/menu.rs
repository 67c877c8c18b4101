use receipts::line;

#[test]
fn a_short_name_is_padded_to_the_price() {
    assert_eq!(line("Café", 250), "Café                2.50");
}

#[test]
fn a_name_that_just_fits_is_whole() {
    assert_eq!(line("Pâté et pain grillé", 890), "Pâté et pain grillé 8.90");
}

#[test]
fn a_dearer_dish_has_less_room() {
    assert_eq!(
        line("Pâté et pain grillé", 1090),
        "Pâté et pain gril~ 10.90"
    );
}
