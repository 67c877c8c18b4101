use running::Run;

fn ten_km(seconds: u32) -> String {
    Run {
        metres: 10_000,
        seconds,
    }
    .summary()
}

#[test]
fn a_pace_goes_to_the_nearest_second() {
    assert_eq!(ten_km(2994), "10.0 km at 4:59 /km");
    assert_eq!(ten_km(3004), "10.0 km at 5:00 /km");
    assert_eq!(ten_km(3087), "10.0 km at 5:09 /km");
}

#[test]
fn any_minute_can_be_rounded_up_to() {
    assert_eq!(ten_km(2398), "10.0 km at 4:00 /km");
    assert_eq!(ten_km(5996), "10.0 km at 10:00 /km");
}
