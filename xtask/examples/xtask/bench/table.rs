//! The figures, as a Markdown table.

use std::fmt;

#[derive(Default)]
pub struct Table(Vec<Row>);

pub struct Row {
    work: String,
    unit: Unit,
    ours: Option<f64>,
    official: Option<f64>,
    floor: Option<f64>,
    target: Option<Target>,
}

/// What was measured, and the result if this machine can give it.
pub type Figure = (&'static str, Unit, Option<f64>);

#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    /// Bytes of memory, shown in MiB.
    Memory,
    /// Bytes on disk, shown in MB.
    Disk,
    Count,
    /// A figure divided by another.
    Times,
}

#[derive(Clone, Copy)]
pub enum Target {
    TimesAsFast(f64),
    AtMost(f64),
}

pub const MIB: f64 = 1024.0 * 1024.0;
pub const MB: f64 = 1e6;

impl Table {
    /// Shows the row at once too, since a whole run is long.
    pub fn add(&mut self, row: Row) {
        eprintln!("{row}");
        self.0.push(row);
    }
}

impl Row {
    pub fn new(work: impl Into<String>, unit: Unit, ours: impl Into<Option<f64>>) -> Self {
        Self {
            work: work.into(),
            unit,
            ours: ours.into(),
            official: None,
            floor: None,
            target: None,
        }
    }

    pub fn official(mut self, figure: impl Into<Option<f64>>) -> Self {
        self.official = figure.into();
        self
    }

    pub fn floor(mut self, figure: f64) -> Self {
        self.floor = Some(figure);
        self
    }

    pub fn target(mut self, target: Target) -> Self {
        self.target = Some(target);
        self
    }

    fn ratio(&self) -> Option<f64> {
        Some(self.official? / self.ours?).filter(|ratio| ratio.is_finite() && *ratio > 0.0)
    }

    fn verdict(&self) -> Option<String> {
        let (wanted, met) = match self.target? {
            Target::TimesAsFast(times) => (
                Unit::Times.show(times),
                self.ratio().map(|ratio| ratio >= times),
            ),
            Target::AtMost(limit) => (
                format!("at most {}", self.unit.show(limit)),
                self.ours.map(|ours| ours <= limit),
            ),
        };
        let outcome = met.map_or("not measured", |met| if met { "met" } else { "missed" });
        Some(format!("{wanted}: {outcome}"))
    }
}

impl Unit {
    fn show(self, figure: f64) -> String {
        match self {
            Self::Seconds if figure.abs() < 0.01 => format!("{:.2} ms", figure * 1e3),
            Self::Seconds if figure.abs() < 0.1 => format!("{:.0} ms", figure * 1e3),
            Self::Seconds if figure < 10.0 => format!("{figure:.2} s"),
            Self::Seconds => format!("{figure:.1} s"),
            Self::Memory if figure.abs() < MIB => format!("{:.0} KiB", figure / 1024.0),
            Self::Memory => format!("{:.0} MiB", figure / MIB),
            Self::Disk => format!("{:.0} MB", figure / MB),
            Self::Count if figure.fract() != 0.0 => format!("{figure:.2}"),
            Self::Count => format!("{figure:.0}"),
            Self::Times if figure < 10.0 => format!("{figure:.2}×"),
            Self::Times => format!("{figure:.0}×"),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "| Work | awsedge | Official | Ratio | Floor | Target |"
        )?;
        writeln!(out, "|---|--:|--:|--:|--:|---|")?;
        self.0.iter().try_for_each(|row| writeln!(out, "{row}"))
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |figure: Option<f64>| figure.map(|figure| self.unit.show(figure));
        let cells = [
            show(self.ours),
            show(self.official),
            self.ratio().map(|ratio| Unit::Times.show(ratio)),
            show(self.floor),
            self.verdict(),
        ];
        let cells = cells.map(Option::unwrap_or_default).join(" | ");
        write!(out, "| {} | {cells} |", self.work)
    }
}
