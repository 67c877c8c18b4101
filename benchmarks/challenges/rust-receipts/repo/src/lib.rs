//! Receipts for a café's till. The printer gives every `char` one column.

/// The number of columns on the paper.
pub const WIDTH: usize = 24;

/// A line as wide as the paper, with the name on the left, the price on the right, and at least one space between.
/// A name that does not fit is cut, and its last column becomes `~`.
pub fn line(name: &str, cents: u32) -> String {
    let price = format!("{}.{:02}", cents / 100, cents % 100);
    let room = WIDTH - price.len() - 1;
    format!("{} {price}", fit(name, room))
}

/// A line for each item, a rule, and the total.
pub fn receipt(items: &[(&str, u32)]) -> Vec<String> {
    let mut lines: Vec<String> = items
        .iter()
        .map(|&(name, cents)| line(name, cents))
        .collect();
    lines.push("-".repeat(WIDTH));
    lines.push(line("Total", items.iter().map(|(_, cents)| cents).sum()));
    lines
}

fn fit(name: &str, room: usize) -> String {
    if name.len() > room {
        format!("{}~", &name[..room - 1])
    } else {
        name.to_string() + &" ".repeat(room - name.len())
    }
}
