//! A runner's log.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    pub metres: u32,
    pub seconds: u32,
}

impl Run {
    /// Seconds for each kilometre, or `None` for a run of no distance.
    pub fn pace(&self) -> Option<f64> {
        (self.metres > 0).then(|| f64::from(self.seconds) * 1000.0 / f64::from(self.metres))
    }

    /// The distance, and the pace to the nearest second: `5.0 km at 5:12 /km`.
    pub fn summary(&self) -> String {
        let distance = format!("{:.1} km", f64::from(self.metres) / 1000.0);
        match self.pace() {
            Some(pace) => format!("{distance} at {} /km", clock(pace)),
            None => distance,
        }
    }
}

/// Several runs as if they were one.
pub fn total(runs: &[Run]) -> Run {
    Run {
        metres: runs.iter().map(|run| run.metres).sum(),
        seconds: runs.iter().map(|run| run.seconds).sum(),
    }
}

fn clock(time: f64) -> String {
    let minutes = (time / 60.0) as u32;
    let seconds = (time % 60.0).round() as u32;
    format!("{minutes}:{seconds:02}")
}
