use running::{total, Run};

fn run(metres: u32, seconds: u32) -> Run {
    Run { metres, seconds }
}

#[test]
fn an_easy_five() {
    assert_eq!(run(5000, 1560).summary(), "5.0 km at 5:12 /km");
}

#[test]
fn ten_in_just_under_fifty_minutes() {
    assert_eq!(run(10_000, 2997).summary(), "10.0 km at 5:00 /km");
}

#[test]
fn a_week_without_running() {
    assert_eq!(total(&[]).summary(), "0.0 km");
}

#[test]
fn a_week_adds_up() {
    assert_eq!(
        total(&[run(5000, 1500), run(8000, 2600)]),
        run(13_000, 4100)
    );
}
