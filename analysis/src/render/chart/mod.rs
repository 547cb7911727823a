//! Small SVG charts, for the page and for files.
//!
//! A chart has no script, style sheet or id, so it can be put inline in a page. Text and axes are
//! drawn in `currentColor`. Each series is a `<g class="series" data-method="…">`, a mark that stands
//! for one case has `data-case="…"`, one for several has their names as JSON in `data-cases`, and
//! every mark has a `<title>` with its values.

mod axis;
mod boxes;
mod lines;
mod svg;

use serde::{Deserialize, Serialize};

pub(crate) use axis::Axis;
pub(crate) use boxes::{BoxGroup, BoxPlot};
pub(crate) use lines::{Line, LinePlot, Point};

/// A finished chart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chart {
    /// A short name that is safe in a file's name, such as `exam`.
    pub name: String,
    /// What it shows. The drawing has this as its heading.
    pub title: String,
    /// The `<svg>` element, with no background.
    pub svg: String,
}

impl Chart {
    /// The chart as a file of its own: dark on white, whatever lies behind it.
    pub fn to_file(&self) -> String {
        let paper = r##" color="#1a1a1a"><rect width="100%" height="100%" fill="#fff"/>"##;
        self.svg.replacen('>', paper, 1) + "\n"
    }
}

/// First Okabe and Ito's colours, which colour-blind readers can tell apart, less their black and
/// yellow, which vanish on a dark or a light ground. Then others, which lean on their dashes.
const COLOURS: [&str; 13] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8f5fe8", "#a0673c",
    "#8a9a00", "#e0245e", "#00a5b5", "#c43fd0", "#8c8c8c",
];
/// One fewer than the colours, so that no two methods get the same pair. None is so sparse that a
/// thin line vanishes.
const DASHES: [&str; 12] = [
    "none",
    "7 3",
    "2 3",
    "9 3 2 3",
    "4 4",
    "13 4",
    "18 2 4 2",
    "9 2 2 2 2 2",
    "12 3 5 3",
    "3 2 3 5",
    "10 7",
    "5 2 5 7",
];

/// One thing that a chart compares, such as a method.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub name: String,
    /// Picks the colour and the dashes, so a series keeps them when others are hidden.
    pub style: usize,
}

impl Series {
    fn colour(&self) -> &'static str {
        COLOURS[self.style % COLOURS.len()]
    }

    fn dashes(&self) -> &'static str {
        DASHES[self.style % DASHES.len()]
    }
}

/// A number with at most `decimals` decimals and no trailing zeros.
pub(crate) fn short(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$}");
    let text = if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.to_owned()
}

#[cfg(test)]
mod tests {
    use quick_xml::events::Event;

    use super::*;

    const HOSTILE: &str = "<b>\"&'\u{1b}\u{0}\u{ffff}";

    /// The names of the elements, once the chart has proved to be well formed.
    fn elements(svg: &str) -> Vec<String> {
        assert!(!svg.contains(['\u{1b}', '\u{0}', '\u{ffff}']) && !svg.contains("NaN"), "{svg}");
        let (mut reader, mut names) = (quick_xml::Reader::from_str(svg), Vec::new());
        loop {
            match reader.read_event().unwrap() {
                Event::Start(tag) | Event::Empty(tag) => {
                    assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                    names.push(tag.name().as_ref().to_owned());
                }
                Event::Eof => return names,
                _ => {}
            }
        }
    }

    fn series() -> Series {
        Series { name: HOSTILE.into(), style: 1 }
    }

    #[test]
    fn a_box_plot_shows_quartiles_and_outliers_and_keeps_names_as_text() {
        let values = [1.0, 2.0, 3.0, 4.0, 90.0].map(|value| (value, HOSTILE.to_owned())).to_vec();
        let chart = BoxPlot {
            title: HOSTILE.into(),
            note: HOSTILE.into(),
            axis: Axis::logarithmic(HOSTILE, 90.0),
            series: vec![series()],
            groups: vec![
                BoxGroup { label: HOSTILE.into(), values: vec![values] },
                BoxGroup { label: "empty".into(), values: vec![Vec::new()] },
            ],
        }
        .draw("boxes");
        let names = elements(&chart.to_file());
        assert!(!names.contains(&"b".to_owned()));
        assert_eq!(names.iter().filter(|name| *name == "circle").count(), 1);
        assert!(chart.svg.contains("median 3, quartiles 2 to 4, range 1 to 90"), "{}", chart.svg);
    }

    #[test]
    fn equal_outliers_lie_apart_and_a_heap_of_them_is_counted() {
        let draw = |outliers: usize| {
            let value = |at: usize| (if at < outliers { 90.0 } else { 1.0 }, format!("v{at}"));
            let groups =
                vec![BoxGroup { label: "a".into(), values: vec![(0..99).map(value).collect()] }];
            let (title, note, axis) = (String::new(), String::new(), Axis::linear("x", 100.0));
            BoxPlot { title, note, axis, series: vec![series()], groups }.draw("boxes").svg
        };
        let svg = draw(5);
        let heights = svg.split("cy=\"").skip(1).filter_map(|rest| rest.split('"').next());
        assert_eq!(heights.collect::<std::collections::BTreeSet<_>>().len(), 5);
        let heap = draw(20);
        assert!(heap.contains(">+12</text>"));
        assert!(
            (0..20).all(
                |at| heap.contains(&format!("\"v{at}\"")) || heap.contains(&format!(";v{at}&"))
            )
        );
    }

    #[test]
    fn every_method_has_a_look_of_its_own() {
        let look = |style| Series { style, ..series() };
        let looks: Vec<_> = (0..100).map(look).map(|one| (one.colour(), one.dashes())).collect();
        for (at, look) in looks.iter().enumerate() {
            assert!(!looks[..at].contains(look));
            let lengths = Vec::from_iter(look.1.split(' ').flat_map(str::parse::<u32>));
            assert!(5 * lengths.iter().step_by(2).sum::<u32>() >= 2 * lengths.iter().sum::<u32>());
            assert!(at >= 12 || looks[..at].iter().all(|old| old.0 != look.0 && old.1 != look.1));
        }
    }

    #[test]
    fn a_zoom_draws_only_the_points_inside_it() {
        let point = |x, y| Point { x, y, title: HOSTILE.into(), case: Some(HOSTILE.into()) };
        let chart = LinePlot {
            title: "curve".into(),
            note: String::new(),
            panels: vec![Axis::linear("x", 100.0), Axis::linear("x", 10.0)],
            y: Axis::linear("y", 100.0),
            cumulative: true,
            lines: vec![Line {
                series: series(),
                points: vec![point(5.0, 50.0), point(60.0, 100.0)],
                faint: false,
            }],
        }
        .draw("curve");
        assert!(!elements(&chart.svg).contains(&"b".to_owned()));
        assert_eq!(chart.svg.matches("data-case=").count(), 3);
    }
}
