//! What a designer is told about a definition file.

mod carets;
mod slips;
mod warnings;

/// The marked part of the line that a mistake or a warning shows.
fn marked(printed: &str) -> String {
    let lines = Vec::from_iter(printed.lines());
    let carets = lines
        .iter()
        .position(|line| line.trim_start().starts_with('|') && line.contains('^'));
    let carets = carets.unwrap_or_else(|| panic!("no caret in {printed}"));
    let pairs = lines[carets - 1].chars().zip(lines[carets].chars());
    pairs
        .filter(|&(_, below)| below == '^')
        .map(|(above, _)| above)
        .collect()
}
