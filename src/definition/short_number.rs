//! Large numbers as players read them.

use std::fmt;

use super::number::for_display;

/// Prints a number for players: `12.5`, `9999`, `12.3K`, `1.5M`, `2B`, `4.56T`, and from there `1.23e45`.
///
/// ```
/// # use bevy_buffs::pool::ShortNumber;
/// assert_eq!(format!("{:+} gold", ShortNumber(1_500_000.0)), "+1.5M gold");
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShortNumber(pub f64);

impl fmt::Display for ShortNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SUFFIXES: [&str; 4] = ["K", "M", "B", "T"];
        let size = self.0.abs();
        let scientific = format!("{size:.2e}");
        let text = match scientific
            .split_once('e')
            .filter(|_| for_display(size) >= 1e4)
        {
            None => for_display(size).to_string(),
            Some((digits, exponent)) => {
                let exponent: usize = exponent.parse().unwrap_or(0);
                let shifted = |by: usize| format!("{digits}e{by}").parse::<f64>().unwrap_or(0.0);
                match SUFFIXES.get(exponent / 3 - 1) {
                    Some(suffix) => format!("{}{suffix}", shifted(exponent % 3)),
                    None => format!("{}e{exponent}", shifted(0)),
                }
            }
        };
        f.pad_integral(self.0 >= 0.0, "", &text)
    }
}

/// Prints a number for developers: every digit, but with an exponent where most would be zeros.
pub(crate) struct FullNumber(pub(crate) f64);

impl fmt::Display for FullNumber {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.abs() < 1e15 {
            self.0.fmt(f)
        } else {
            fmt::LowerExp::fmt(&self.0, f)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_three_digits_from_ten_thousand_on() {
        let numbers = [
            0.0,
            -12.5,
            9999.0,
            12_345.0,
            999_999.0,
            1.5e6,
            -2e9,
            4.567e12,
            9.999e14,
            1.234e45,
            f64::MAX,
            f64::INFINITY,
        ];
        assert_eq!(
            numbers
                .map(|number| ShortNumber(number).to_string())
                .join(" "),
            "0 -12.5 9999 12.3K 1M 1.5M -2B 4.57T 1e15 1.23e45 1.8e308 inf"
        );
    }
}
