//! Time against size, with a panel for each scene and query.

use plotters::coord::Shift;
use plotters::prelude::*;

use super::results::{Group, Results};
use crate::failure::Failure;
use crate::report::escaped;

const PANEL: (u32, u32) = (520, 380);
const FONT: &str = "sans-serif";
/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [(u8, u8, u8); 7] =
    [(0, 0, 0), (213, 94, 0), (230, 159, 0), (0, 114, 178), (86, 180, 233), (0, 158, 115), (204, 121, 167)];

type Drawn = Result<(), Box<dyn std::error::Error>>;

pub fn draw(results: &Results<'_>) -> Result<String, Failure> {
    let mut svg = String::new();
    draw_all(results, &mut svg).map_err(|error| Failure::input(format!("the chart: {error}")))?;
    Ok(svg)
}

fn draw_all(results: &Results<'_>, svg: &mut String) -> Drawn {
    let columns = results.groups.len().clamp(1, 2);
    let rows = results.groups.len().div_ceil(columns);
    let mut legend =
        vec![format!("cpu: {} ({})", results.processor, results.implementations[0].engine.device_name())];
    legend.extend(results.adapters().into_iter().map(|(name, adapter)| format!("{name}: {adapter}")));
    let top = 20 * legend.len() as u32 + 10;
    let page = SVGBackend::with_string(svg, (PANEL.0 * columns as u32, top + PANEL.1 * rows as u32))
        .into_drawing_area();
    page.fill(&WHITE)?;
    for (line, text) in (0..).zip(&legend) {
        page.draw_text(&escaped(text), &(FONT, 16).into(), (12, 10 + 20 * line))?;
    }
    for (area, group) in page.margin(top, 0, 0, 0).split_evenly((rows, columns)).iter().zip(&results.groups) {
        draw_panel(results, group, area)?;
    }
    Ok(page.present()?)
}

fn draw_panel(results: &Results<'_>, group: &Group<'_>, area: &DrawingArea<SVGBackend<'_>, Shift>) -> Drawn {
    let (sizes, times): (Vec<_>, Vec<_>) = group.series.iter().flat_map(|series| series.medians()).unzip();
    let span = |values: Vec<f64>, padding: f64| {
        let (min, max) =
            values.into_iter().fold((f64::MAX, 0.0f64), |(min, max), value| (min.min(value), max.max(value)));
        (min.max(1e-6) / padding..max.max(1e-6) * padding).log_scale()
    };
    let mut chart = ChartBuilder::on(area)
        .caption(format!("{}, {}", escaped(&group.scene), group.query.name()), (FONT, 20))
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(56)
        .build_cartesian_2d(span(sizes, 1.5), span(times, 3.0))?;
    let plain = |value: &f64| (*value as f32).to_string();
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style((FONT, 14))
        .x_desc("size")
        .y_desc("ms")
        .x_labels(5)
        .y_labels(7)
        .x_label_formatter(&plain)
        .y_label_formatter(&plain)
        .draw()?;
    for series in &group.series {
        let place = results
            .implementations
            .iter()
            .position(|implementation| implementation.name == series.implementation.name);
        let (red, green, blue) = COLOURS[place.unwrap_or(0) % COLOURS.len()];
        let style = RGBColor(red, green, blue).filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(series.medians(), style).point_size(3))?
            .label(&series.implementation.name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style));
    }
    let mut labels = chart.configure_series_labels();
    Ok(labels
        .position(SeriesLabelPosition::UpperLeft)
        .label_font((FONT, 14))
        .background_style(WHITE.mix(0.7))
        .draw()?)
}
