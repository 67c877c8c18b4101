use cinema::{Hall, Seat};

fn seat(row: usize, column: usize) -> Seat {
    Seat { row, column }
}

#[test]
fn a_seat_is_sold_once() {
    let mut hall = Hall::new(&[".. .."]);
    assert!(hall.book(seat(0, 1)));
    assert!(!hall.book(seat(0, 1)));
    assert_eq!(hall.free_seats(), 3);
}

#[test]
fn the_middle_of_the_back_row_is_best() {
    assert_eq!(
        Hall::new(&["......", "......"]).suggest(2),
        Some(seat(1, 2))
    );
}

#[test]
fn no_seat_is_left_on_its_own() {
    assert_eq!(Hall::new(&["...."]).suggest(2), Some(seat(0, 0)));
}

#[test]
fn a_group_is_not_split() {
    assert_eq!(Hall::new(&["..x..", ".. .."]).suggest(3), None);
}
