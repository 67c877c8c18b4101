//! The seats of a cinema.

/// A place on the plan. Row 0 is nearest the screen, and column 0 is on the left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seat {
    pub row: usize,
    pub column: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Free,
    Taken,
    Aisle,
}

pub struct Hall {
    rows: Vec<Vec<Place>>,
}

impl Hall {
    /// Reads a plan, in which `.` is a free seat, `x` a taken one, and anything else an aisle.
    pub fn new(plan: &[&str]) -> Self {
        let place = |symbol| match symbol {
            '.' => Place::Free,
            'x' => Place::Taken,
            _ => Place::Aisle,
        };
        let rows = plan.iter().map(|row| row.chars().map(place).collect());
        Self {
            rows: rows.collect(),
        }
    }

    pub fn free_seats(&self) -> usize {
        self.rows
            .iter()
            .flatten()
            .filter(|&&place| place == Place::Free)
            .count()
    }

    /// Takes a seat, and says whether it was there to be taken.
    pub fn book(&mut self, seat: Seat) -> bool {
        match self
            .rows
            .get_mut(seat.row)
            .and_then(|row| row.get_mut(seat.column))
        {
            Some(place) if *place == Place::Free => {
                *place = Place::Taken;
                true
            }
            _ => false,
        }
    }
}
