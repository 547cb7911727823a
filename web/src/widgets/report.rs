//! Charts and tables.

use crosstab_analysis::chart::Chart;
use web_sys::Element;
use yew::prelude::*;

use super::Icon;
use crate::browser::{self, engine::refused};
use crate::state::{Action, use_store};

/// A table whose first `name_columns` hold names, and the others numbers.
pub(crate) fn table(
    title: &str,
    note: &str,
    columns: &[impl AsRef<str>],
    name_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Html {
    let text = |column| (column < name_columns).then_some("text");
    html! {
        <section class="card">
            <h2>{ title }</h2>
            <p class="note">{ note }</p>
            <div class="wide" tabindex="0" role="group" aria-label={title.to_owned()}>
                <table class="data">
                    <thead><tr>
                        for (column, name) in columns.iter().enumerate() {
                            <th scope="col" class={text(column)}>{ name.as_ref() }</th>
                        }
                    </tr></thead>
                    <tbody>
                        for row in rows {
                            <tr>
                                for (column, cell) in row.iter().enumerate() {
                                    <td class={text(column)}>{ cell }</td>
                                }
                            </tr>
                        }
                    </tbody>
                </table>
            </div>
        </section>
    }
}

#[derive(Properties, PartialEq)]
pub(crate) struct Props {
    pub chart: Chart,
    /// Gets the name of the case, and of the method, of a mark that was clicked.
    #[prop_or_default]
    pub oncase: Callback<(String, String)>,
}

fn nearest(event: &MouseEvent, attribute: &str) -> Option<String> {
    let holder =
        event.target_unchecked_into::<Element>().closest(&format!("[{attribute}]")).ok()??;
    holder.get_attribute(attribute)
}

/// Moves the `<title>` of the mark under the pointer to an attribute. The page shows that at
/// once, where the browser would show the title late, and a second time.
fn adopt_title(event: &MouseEvent) -> Option<()> {
    let target: Element = event.target_unchecked_into();
    let mark = target.closest(":is(.series, .series *):has(> title)").ok()??;
    let title = mark.query_selector(":scope > title").ok()??;
    mark.set_attribute("data-tip", &title.text_content()?).ok()?;
    title.remove();
    Some(())
}

/// A chart, with its values under the pointer and a button that saves it.
#[component]
pub(crate) fn Plot(props: &Props) -> Html {
    let store = use_store();
    let tip = use_state_eq(|| None);
    let setter = tip.setter();
    let onmousemove = move |event: MouseEvent| {
        adopt_title(&event);
        setter.set(
            nearest(&event, "data-tip").map(|text| (text, event.client_x(), event.client_y())),
        );
    };
    let setter = tip.setter();
    let oncase = props.oncase.clone();
    // The method and the cases of the last mark that was clicked, if it stands for several.
    let stack = use_state(|| None::<(String, Vec<String>)>);
    let unstack = stack.setter();
    use_effect_with(props.chart.clone(), move |_| unstack.set(None));
    let open_stack = stack.setter();
    let onclick = move |event: MouseEvent| {
        let method = nearest(&event, "data-method");
        if let Some(mark) = nearest(&event, "data-case").zip(method.clone()) {
            oncase.emit(mark);
        }
        let cases = nearest(&event, "data-cases").and_then(|json| serde_json::from_str(&json).ok());
        open_stack.set(method.zip(cases));
    };
    let stacked = stack.as_ref().map(|(method, cases)| {
        let link = |case: &String| {
            let mark = (case.clone(), method.clone());
            html! { <button class="link" onclick={props.oncase.reform(move |_| mark.clone())}>{ case }</button> }
        };
        html! { <p class="actions stacked-cases"><b>{ method }{ ":" }</b>{ for cases.iter().map(link) }</p> }
    });
    let chart = props.chart.clone();
    let save = move |_| {
        let saved = browser::text_blob(&chart.to_file())
            .and_then(|blob| browser::save(&format!("{}.svg", chart.name), &blob));
        saved.unwrap_or_else(|error| store.dispatch(Action::complain(refused(&error))));
    };
    let width = browser::width();
    html! {
        <figure class="card plot" data-chart={props.chart.name.clone()}>
            <button class="quiet small" aria-label={format!("Save as SVG: {}", props.chart.title)}
                onclick={save}>{ Icon::Down }{ "SVG" }</button>
            <div class="wide" tabindex="0" {onmousemove} {onclick} onmouseleave={move |_| setter.set(None)}>
                // The chart module escapes every name, and writes no script.
                { Html::from_html_unchecked(props.chart.svg.clone().into()) }
            </div>
            { stacked }
            if let Some((text, x, y)) = &*tip {
                <div class={classes!("tip", (f64::from(*x) > width / 2.0).then_some("leftward"))}
                    style={format!("left:{x}px;top:{y}px")}>{ text }</div>
            }
        </figure>
    }
}
