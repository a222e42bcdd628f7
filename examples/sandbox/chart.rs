//! The history as an SVG picture: a panel for each actor, with a row for each thing that has changed.

use std::{ops::Range, time::Duration};

use bevy_buffs::prelude::*;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use crate::{
    command::Result,
    history::{CooldownLife, EffectLife, Gap, History, Life, Readiness, is_straight},
    report::number,
};

const WIDTH: i32 = 1000;
/// Names are to the left of the plot, and the ranges of curves to its right.
const PLOT: Range<i32> = 170..WIDTH - 60;
const BAR_ROW: i32 = 21;
const CURVE_ROW: i32 = 54;
const TITLE_ROW: i32 = 30;
const AXIS_ROW: i32 = 28;

const INK: RGBColor = RGBColor(35, 40, 50);
const FAINT: RGBColor = RGBColor(110, 118, 130);
const GRID: RGBAColor = RGBAColor(35, 40, 70, 0.12);
const EFFECT: RGBColor = RGBColor(140, 180, 232);
const APPLIED: RGBColor = RGBColor(40, 90, 170);
const USED: RGBColor = RGBColor(165, 90, 10);
const SUPPRESSED: RGBColor = RGBColor(205, 207, 213);
const COOLDOWN: RGBColor = RGBColor(240, 175, 90);
const POOL: RGBColor = RGBColor(35, 140, 95);
const STAT: RGBColor = RGBColor(135, 85, 190);

enum Row<'a> {
    Effect(&'a EffectLife),
    Cooldown(&'a CooldownLife),
    Curve(Vec<(Duration, f64)>, RGBColor),
}

struct Canvas<'a> {
    area: DrawingArea<SVGBackend<'a>, Shift>,
    /// The time at the right edge.
    end: Duration,
}

pub fn draw(history: &History, all: &Definitions) -> Result<String> {
    let panels = history
        .actors
        .iter()
        .map(|(key, life)| (key, life, rows_of(life, all)));
    let panels = Vec::from_iter(panels.filter(|(.., rows)| !rows.is_empty()));
    let end = panels
        .iter()
        .map(|(_, life, _)| life.now)
        .max()
        .filter(|end| !end.is_zero());
    let end = end.ok_or("there is nothing to chart yet: apply an effect, and let time pass")?;
    let height_of = |rows: &[(&str, Row)]| rows.iter().map(|(_, row)| row.height()).sum::<i32>();
    let height = AXIS_ROW
        + panels
            .iter()
            .map(|(.., rows)| TITLE_ROW + height_of(rows) + AXIS_ROW)
            .sum::<i32>();

    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH as u32, height as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let (canvas, mut top) = (Canvas { area, end }, TITLE_ROW);
    for (key, life, rows) in &panels {
        canvas.area.draw_text(
            &printable(key.as_str()),
            &font(19, INK, HPos::Left)
                .font
                .style(FontStyle::Bold)
                .color(&INK),
            (10, top - 21),
        )?;
        canvas.backdrop(life, top..top + height_of(rows))?;
        for (name, row) in rows {
            canvas.text(
                name,
                (PLOT.start - 8, top + row.height() / 2),
                INK,
                HPos::Right,
            )?;
            match row {
                Row::Effect(effect) => canvas.effect(effect, life.now, top)?,
                Row::Cooldown(cooldown) => canvas.cooldown(cooldown, life.now, top)?,
                Row::Curve(points, color) => canvas.curve(points, *color, top)?,
            }
            top += row.height();
        }
        top += AXIS_ROW + TITLE_ROW;
    }
    canvas.legend(height - AXIS_ROW)?;
    canvas.area.present()?;
    drop(canvas);
    Ok(svg)
}

fn rows_of<'a>(life: &'a Life, all: &'a Definitions) -> Vec<(&'a str, Row<'a>)> {
    let mut effects = Vec::from_iter(&life.effects);
    effects.sort_by_key(|(_, effect)| effect.presence.0.first().map(|it| it.0));
    let effects = effects.into_iter().map(|(&id, it)| {
        (
            all.effect(id).map_or(id.as_str(), |it| it.name()),
            Row::Effect(it),
        )
    });
    let cooldowns = life
        .cooldowns
        .iter()
        .filter_map(|(&id, it)| Some((all.cooldown(id)?.name(), Row::Cooldown(it))));
    let pools = life
        .pools
        .iter()
        .filter_map(|(&id, it)| Some((all.pool(id)?.name(), it.0.clone(), POOL)));
    let stats = life.stats.iter().filter_map(|(&id, steps)| {
        let corners = steps
            .spans(life.now)
            .flat_map(|(span, value)| [(span.start, value), (span.end, value)]);
        Some((all.stat(id)?.name(), corners.collect(), STAT))
    });
    let curves = pools
        .chain(stats)
        .filter(|(_, points, _)| points.iter().any(|it| it.1 != points[0].1));
    effects
        .chain(cooldowns)
        .chain(curves.map(|(name, points, color)| (name, Row::Curve(points, color))))
        .collect()
}

impl Row<'_> {
    fn height(&self) -> i32 {
        match self {
            Self::Effect(_) | Self::Cooldown(_) => BAR_ROW,
            Self::Curve(..) => CURVE_ROW,
        }
    }
}

impl Canvas<'_> {
    fn x(&self, at: Duration) -> i32 {
        PLOT.start
            + (at.div_duration_f64(self.end) * f64::from(PLOT.end - PLOT.start)).round() as i32
    }

    fn text(&self, text: &str, at: (i32, i32), color: RGBColor, side: HPos) -> Result {
        Ok(self
            .area
            .draw_text(&printable(text), &font(15, color, side), at)?)
    }

    fn block(&self, xs: Range<i32>, ys: Range<i32>, color: impl Color) -> Result {
        Ok(self.area.draw(&Rectangle::new(
            [(xs.start, ys.start), (xs.end.max(xs.start + 1), ys.end)],
            color.filled(),
        ))?)
    }

    /// One for each pixel at most, however many there were.
    fn marks(&self, times: &[Duration], ys: Range<i32>, width: i32, color: RGBColor) -> Result {
        let xs = std::collections::BTreeSet::from_iter(times.iter().map(|&at| self.x(at)));
        xs.into_iter()
            .try_for_each(|x| self.block(x..x + width, ys.clone(), color))
    }

    /// The time axis, and the time that was not played.
    fn backdrop(&self, life: &Life, ys: Range<i32>) -> Result {
        for (span, gap) in &life.gaps {
            let xs = self.x(span.start)..self.x(span.end);
            self.block(
                xs.clone(),
                ys.start - 17..ys.end,
                RGBColor(60, 60, 120).mix(0.09),
            )?;
            let name = match gap {
                Gap::Away => "away",
                Gap::Skip => "skip",
                Gap::Pause => "pause",
            };
            if xs.len() > 40 {
                self.text(
                    name,
                    (xs.start.midpoint(xs.end), ys.start - 9),
                    FAINT,
                    HPos::Center,
                )?;
            }
        }
        let (step, unit, sign) = axis_step(self.end.as_secs_f64());
        for count in 0..=(self.end.as_secs_f64() / (step * unit) + 1e-9) as u32 {
            let x = self.x(Duration::from_secs_f64(f64::from(count) * step * unit));
            self.block(x..x + 1, ys.clone(), GRID)?;
            self.text(
                &format!("{}{sign}", number(f64::from(count) * step)),
                (x, ys.end + 11),
                FAINT,
                HPos::Center,
            )?;
        }
        Ok(())
    }

    fn effect(&self, effect: &EffectLife, end: Duration, top: i32) -> Result {
        let ys = top + 3..top + BAR_ROW - 3;
        for (span, presence) in effect.presence.spans(end).filter(|(_, it)| it.stacks > 0) {
            let xs = self.x(span.start)..self.x(span.end);
            self.block(
                xs.clone(),
                ys.clone(),
                if presence.is_suppressed {
                    SUPPRESSED
                } else {
                    EFFECT
                },
            )?;
            let stacks = format!("x{}", presence.stacks);
            if presence.stacks > 1 && xs.len() > 7 * stacks.len() + 4 {
                self.text(&stacks, (xs.start + 4, top + BAR_ROW / 2), INK, HPos::Left)?;
            }
        }
        self.marks(&effect.applied_at, ys.clone(), 2, APPLIED)?;
        self.marks(&effect.ticked_at, ys.end - 5..ys.end, 2, INK)
    }

    fn cooldown(&self, cooldown: &CooldownLife, end: Duration, top: i32) -> Result {
        let ys = top + 3..top + BAR_ROW - 3;
        for (span, readiness) in cooldown.readiness.spans(end) {
            let strength = match readiness {
                Readiness::Full => continue,
                Readiness::Recharging => 0.35,
                Readiness::Empty => 1.0,
            };
            self.block(
                self.x(span.start)..self.x(span.end),
                ys.clone(),
                COOLDOWN.mix(strength),
            )?;
        }
        self.marks(&cooldown.used_at, ys, 2, USED)
    }

    /// Its scale always takes in zero.
    fn curve(&self, points: &[(Duration, f64)], color: RGBColor, top: i32) -> Result {
        let (low, high) = points.iter().fold((0.0, 0.0), |(low, high), it| {
            (it.1.min(low), it.1.max(high))
        });
        let ys = top + 8..top + CURVE_ROW - 8;
        let y = |value: f64| {
            ys.end
                - ((value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) * ys.len() as f64).round()
                    as i32
        };
        // Rounding points on a straight line to pixels would make it wobble.
        let is_corner = |at: usize| {
            points
                .get(at.wrapping_sub(1)..at + 2)
                .is_none_or(|it| !is_straight([it[0], it[1], it[2]]))
        };
        let corners = (0..points.len())
            .filter(|&at| is_corner(at))
            .map(|at| points[at]);
        let mut line = Vec::from_iter(corners.map(|(at, value)| (self.x(at), y(value))));
        line.dedup();
        let floor = [line[line.len() - 1].0, line[0].0].map(|x| (x, y(0.0)));
        self.area
            .draw(&Polygon::new([&line[..], &floor].concat(), color.mix(0.13)))?;
        self.area
            .draw(&PathElement::new(line, color.stroke_width(2)))?;
        self.text(&number(high), (PLOT.end + 7, ys.start), FAINT, HPos::Left)?;
        self.text(&number(low), (PLOT.end + 7, ys.end), FAINT, HPos::Left)
    }

    fn legend(&self, top: i32) -> Result {
        let (full, low) = (top + 4..top + 18, top + 13..top + 18);
        let keys = [
            ("effect", 16, &full, EFFECT.to_rgba()),
            ("suppressed", 16, &full, SUPPRESSED.to_rgba()),
            ("applied", 2, &full, APPLIED.to_rgba()),
            ("tick", 2, &low, INK.to_rgba()),
            ("no charge", 16, &full, COOLDOWN.to_rgba()),
            ("recharging", 16, &full, COOLDOWN.mix(0.35)),
            ("used", 2, &full, USED.to_rgba()),
            ("pool", 16, &low, POOL.to_rgba()),
            ("stat", 16, &low, STAT.to_rgba()),
        ];
        let mut x = PLOT.start;
        for (name, width, ys, color) in keys {
            self.block(x..x + width, ys.clone(), color)?;
            self.text(name, (x + width + 5, top + 11), FAINT, HPos::Left)?;
            x += width + 24 + 7 * name.len() as i32;
        }
        Ok(())
    }
}

fn font(size: u32, color: RGBColor, side: HPos) -> TextStyle<'static> {
    ("sans-serif", size)
        .into_font()
        .color(&color)
        .pos(Pos::new(side, VPos::Center))
}

/// A round step for about ten labels: how many of which unit, with that unit's seconds and sign.
fn axis_step(seconds: f64) -> (f64, f64, &'static str) {
    let units = [(86_400.0, "d"), (3600.0, "h"), (60.0, "m"), (1.0, "s")];
    let (unit, sign) = units
        .into_iter()
        .find(|&(unit, _)| seconds >= 4.0 * unit)
        .unwrap_or((1.0, "s"));
    let least = seconds / unit / 12.0;
    let power = libm::exp10(libm::log10(least).floor());
    let step = [1.0, 2.0, 5.0]
        .map(|it| it * power)
        .into_iter()
        .find(|&step| step >= least);
    (step.unwrap_or(10.0 * power), unit, sign)
}

/// XML has no way to write most control characters, so they are spelt out.
fn printable(text: &str) -> String {
    let is_barred = |it: char| it.is_control() || matches!(it, '\u{FFFE}' | '\u{FFFF}');
    text.chars()
        .map(|it| {
            if is_barred(it) {
                it.escape_default().to_string()
            } else {
                it.to_string()
            }
        })
        .collect()
}
