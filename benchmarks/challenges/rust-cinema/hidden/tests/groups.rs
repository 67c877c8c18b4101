use cinema::Hall;

fn suggest(plan: &[&str], people: usize) -> Option<(usize, usize)> {
    Hall::new(plan)
        .suggest(people)
        .map(|seat| (seat.row, seat.column))
}

#[test]
fn a_nearer_row_is_better_than_a_lone_seat() {
    assert_eq!(suggest(&["xx..x", "x...x"], 2), Some((0, 2)));
}

#[test]
fn a_lone_seat_is_better_than_no_sale() {
    assert_eq!(suggest(&["...xx", "...xx"], 2), Some((1, 1)));
}

#[test]
fn an_aisle_cuts_a_seat_off_too() {
    assert_eq!(suggest(&["..xx ... xxxx"], 2), Some((0, 0)));
}

#[test]
fn a_seat_that_was_alone_already_does_not_matter() {
    assert_eq!(suggest(&["..xx", ".x.."], 2), Some((1, 2)));
}

#[test]
fn the_middle_is_that_of_the_row_itself() {
    assert_eq!(suggest(&["............", "........"], 3), Some((1, 2)));
    assert_eq!(suggest(&["........."], 2), Some((0, 3)));
    assert_eq!(suggest(&["    ......"], 2), Some((0, 4)));
}

#[test]
fn no_people_too_many_or_no_hall() {
    assert_eq!(suggest(&["...."], 0), None);
    assert_eq!(suggest(&["...."], 5), None);
    assert_eq!(suggest(&[], 1), None);
}
