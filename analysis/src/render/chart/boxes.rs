//! Box plots, lying down so that long names have room: a band for each group, a box for each series.

use crosstab_core::study::Spread;

use super::svg::{Area, CHARACTER, MARGIN, Svg, Text, WIDTH};
use super::{Axis, Chart, Series, short};

/// The least height that one box takes, with its gap.
const ROW: f64 = 13.0;
/// Outliers that would hide each other are stacked this far apart, up to so many.
const STEP: f64 = 6.0;
const TALLEST_STACK: usize = 8;
const PADDING: f64 = 6.0;
/// A longer label keeps only its end.
const LABEL: usize = 28;

pub(crate) struct BoxGroup {
    pub label: String,
    /// For each series, its values, each with the name of its case.
    pub values: Vec<Vec<(f64, String)>>,
}

pub(crate) struct BoxPlot {
    pub title: String,
    pub note: String,
    pub axis: Axis,
    /// With only one there is no legend.
    pub series: Vec<Series>,
    pub groups: Vec<BoxGroup>,
}

impl BoxPlot {
    pub(crate) fn draw(&self, name: &str) -> Chart {
        let legend = self.series.iter().filter(|_| self.series.len() > 1);
        let (mut svg, top) = Svg::new(&self.title, &self.note, legend);
        let longest = self.groups.iter().map(|group| group.label.chars().count()).max();
        let left = 2.0 * MARGIN + CHARACTER * longest.unwrap_or(0).min(LABEL) as f64;
        let right = WIDTH - 2.0 * MARGIN;
        let height = |values: &Vec<(f64, String)>| {
            let tallest = self.outliers(values, left, right).iter().map(Vec::len).max();
            ROW.max(STEP * tallest.unwrap_or(0).min(TALLEST_STACK + 1) as f64)
        };
        let band = |group: &BoxGroup| group.values.iter().map(height).sum::<f64>() + 2.0 * PADDING;
        let bottom = top + self.groups.iter().map(band).sum::<f64>();
        let area = Area { left, right, top, bottom };
        svg.x_axis(&self.axis, area);
        let mut start = top;
        for group in &self.groups {
            let (band, mut above) = (band(group), start + PADDING);
            svg.rule(format_args!("M{MARGIN} {start}H{}", area.right));
            let label = shorten(&group.label);
            svg.text(left - 10.0, start + band / 2.0 + 4.0, r#"text-anchor="end""#, &label);
            for (series, values) in self.series.iter().zip(&group.values) {
                svg.open("series", series);
                let y = above + height(values) / 2.0;
                above += height(values);
                self.draw_box(
                    &mut svg,
                    area,
                    y,
                    &format!("{}, {}", series.name, group.label),
                    values,
                );
                svg.close();
            }
            start += band;
        }
        svg.rule(format_args!("M{MARGIN} {bottom}H{}", area.right));
        svg.finish(name, bottom)
    }

    /// The values beyond the whiskers, in stacks of those that would be drawn in one place.
    fn outliers<'a>(
        &self,
        values: &'a [(f64, String)],
        left: f64,
        right: f64,
    ) -> Vec<Vec<&'a (f64, String)>> {
        let mut numbers: Vec<f64> = values.iter().map(|value| value.0).collect();
        let Some(Spread { whiskers: [from, to], .. }) = Spread::of(&mut numbers) else {
            return Vec::new();
        };
        let mut beyond: Vec<_> =
            values.iter().filter(|one| !(from..=to).contains(&one.0)).collect();
        beyond.sort_by(|a, b| a.0.total_cmp(&b.0));
        let column = |value: f64| (self.axis.place(value, left, right) / STEP).round();
        beyond.chunk_by(|a, b| column(a.0) == column(b.0)).map(<[_]>::to_vec).collect()
    }

    fn draw_box(&self, svg: &mut Svg, area: Area, y: f64, about: &str, values: &[(f64, String)]) {
        let mut numbers: Vec<f64> = values.iter().map(|value| value.0).collect();
        let Some(spread) = Spread::of(&mut numbers) else { return };
        let place = |value| self.axis.place(value, area.left, area.right);
        let ([low, median, high], [from, to]) = (spread.quartiles, spread.whiskers);
        let title = {
            let [low, median, high, min, max, mean] =
                [low, median, high, spread.min, spread.max, spread.mean].map(|n| short(n, 2));
            format!(
                "{about}: median {median}, quartiles {low} to {high}, range {min} to {max}, \
                 mean {mean}, n = {}",
                spread.count
            )
        };
        let [from, low, median, high, to] = [from, low, median, high, to].map(place);
        let (upper, width) = (y - 4.5, high - low);
        svg.put(format_args!(
            r#"<g><title>{}</title><path d="M{from:.1} {y}H{low:.1}M{high:.1} {y}H{to:.1}"/><rect x="{low:.1}" y="{upper}" width="{width:.1}" height="9" fill-opacity=".35"/><path d="M{median:.1} {upper}v9" stroke-width="3"/></g>"#,
            Text(&title)
        ));
        for stack in self.outliers(values, area.left, area.right) {
            let (shown, others) = stack.split_at(stack.len().min(TALLEST_STACK));
            let first = y - STEP * (stack.len().min(TALLEST_STACK + 1) - 1) as f64 / 2.0;
            for (at, (value, case)) in shown.iter().enumerate() {
                let title = format!("{about}: {case}, {}", short(*value, 2));
                svg.dot((place(*value), first + STEP * at as f64), 2.2, &title, Some(case));
            }
            if let Some((value, _)) = others.first() {
                let (x, y) = (place(*value), first + STEP * shown.len() as f64);
                let cases = serde_json::json!(Vec::from_iter(others.iter().map(|one| &one.1)));
                let title = format!("{about}: {} more near {}", others.len(), short(*value, 2));
                svg.put(format_args!(
                    r#"<g data-cases="{}"><title>{}</title><rect x="{:.1}" y="{:.1}" width="5" height="5" fill-opacity="0"/>"#,
                    Text(&cases.to_string()),
                    Text(&title),
                    x - 2.5,
                    y - 2.5,
                ));
                svg.text(
                    x + 5.0,
                    y + 3.5,
                    r#"font-size="10" stroke="none""#,
                    &format!("+{}", others.len()),
                );
                svg.close();
            }
        }
    }
}

fn shorten(label: &str) -> String {
    match label.chars().count().saturating_sub(LABEL) {
        0 => label.to_owned(),
        over => "…".chars().chain(label.chars().skip(over + 1)).collect(),
    }
}
