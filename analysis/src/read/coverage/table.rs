//! A plain table: a row for each test, a column for each element and one for the verdict, or the
//! same transposed. A cell is a hit count, a mark such as `x`, or blank.

use std::collections::BTreeSet;

use crate::base::input::Input;
use crate::base::problem::{Problem, Result, listed, quoted};
use crate::model::{Id, Place, Test, Verdict};
use crate::read::grid::Grid;
use crate::read::numbers::Count;
use crate::read::{Format, Head, InputFile, Read, Reader, RecordName, Role, grid, verdicts};

pub(super) const FORMAT: Format = Format {
    name: "coverage table",
    role: Role::Run,
    recognise: |head| {
        sampled(head).is_some_and(|layout| layout.has_places && layout.verdict.is_some())
    },
    read: Read::Each(read),
};

/// With no verdicts, or elements named like `s1`. It might as well be a ranking, or results with
/// columns of figures, so it is taken for coverage only if there is no other.
pub(super) const BARE: Format = Format {
    name: "bare coverage table",
    role: Role::Other,
    recognise: |head| sampled(head).is_some(),
    read: Read::Together(read_bare),
};

/// What each column holds.
struct Layout {
    name: Option<usize>,
    verdict: Option<usize>,
    message: Option<usize>,
    elements: Vec<usize>,
    has_places: bool,
    was_transposed: bool,
}

fn sampled(head: &Head<'_>) -> Option<Layout> {
    const SAMPLE: usize = 1 << 20;
    let is_text =
        !head.bytes.contains(&0) && !matches!(head.first_line(), [b'{' | b'<' | b'[', ..]);
    let separator = is_text.then(|| grid::separator(head.bytes))??;
    // A transposed table has its verdicts last, so the end of a long sample matters too.
    let lines = || head.bytes.split_inclusive(|&byte| byte == b'\n');
    let sample: Vec<u8> = match head.bytes.len() {
        ..SAMPLE => head.bytes.into(),
        _ => lines().take(8).chain(lines().rev().take(2)).flatten().copied().collect(),
    };
    laid_out(Grid::parse(&sample, separator)).map(|(_, layout)| layout)
}

/// The grid with its header first and a row for each test, and what its columns hold.
fn laid_out(mut grid: Grid) -> Option<(Grid, Layout)> {
    let places = |row: &Vec<String>| row.iter().filter(|cell| is_place(cell)).count();
    // A row of group headings may lie above the header.
    if matches!(&grid.rows[..], [above, header, ..] if places(above) == 0 && places(header) > 1) {
        grid.rows.remove(0);
        grid.lines.remove(0);
    }
    if let Some(layout) = Layout::of(&grid) {
        return Some((grid, layout));
    }
    let mut grid = grid.transposed()?;
    let names = grid.rows.iter().position(|row| places(row) > 0).unwrap_or(0);
    grid.rows.get_mut(..=names)?.rotate_right(1);
    Layout::of(&grid).map(|layout| (grid, layout))
}

fn cell_count(cell: &str) -> Option<Count> {
    match cell.to_lowercase().as_str() {
        "" | "-" | "." | "no" | "n" | "false" => Some(Count::NEVER),
        "x" | "*" | "•" | "●" | "✓" | "✔" | "yes" | "y" | "true" => Some(Count::Times(1)),
        // Whether a comma marks decimals or thousands, the number is zero or it is not.
        number => {
            Count::parse(number.replace([',', ' ', '\u{a0}', '\u{202f}', '\''], "").as_bytes()).ok()
        }
    }
}

fn is_place(cell: &str) -> bool {
    let place = Place::parse(cell);
    place.line > 0 && place.holder.contains(char::is_alphabetic)
}

/// Whether a column with this heading tells of the test, and not of an element.
fn is_aside(heading: &str) -> bool {
    const WHOLE: &str = "id no index total sum date suite class classname file ms seconds";
    const STARTS: [&str; 4] = ["time", "duration", "runtime", "elapsed"];
    let word = grid::heading(heading);
    matches!(heading, "" | "#")
        || WHOLE.split(' ').any(|whole| whole == word)
        || STARTS.iter().any(|start| word.starts_with(start))
        || grid::heads_messages(heading)
}

/// Whether more than half of the cells pass the test.
fn mostly<'a>(cells: impl Iterator<Item = &'a str>, test: impl Fn(&str) -> bool) -> bool {
    cells.map(|cell| if test(cell) { 1 } else { -1 }).sum::<isize>() > 0
}

impl Layout {
    fn of(grid: &Grid) -> Option<Self> {
        let header = &grid.rows.first().filter(|_| grid.rows.len() > 1)?[..grid.width()];
        let others = || (0..header.len()).filter(|&column| !is_place(&header[column]));
        let in_words =
            |&column: &usize| mostly(grid.body(column), |cell| grid::verdict_word(cell).is_some());
        let verdict = others()
            .find(in_words)
            .or_else(|| others().rfind(|&c| grid::heads_verdicts(&header[c])));
        let rest = || others().filter(|&column| Some(column) != verdict);
        let name = (rest().find(|&column| grid::heads_names(&header[column]))).or_else(|| {
            rest().find(|&column| mostly(grid.body(column), |cell| cell_count(cell).is_none()))
        });
        let is_element = |column: usize| {
            let is_text = || mostly(grid.body(column), |cell| cell_count(cell).is_none());
            is_place(&header[column]) || !is_aside(&header[column]) && !is_text()
        };
        let elements: Vec<usize> = (0..header.len())
            .filter(|&c| ![name, verdict].contains(&Some(c)) && is_element(c))
            .collect();

        let has_places = mostly(elements.iter().map(|&column| &*header[column]), is_place);
        let is_verdict =
            |cell: &str| grid::verdict_word(cell).is_some() || grid::is_two_valued(cell);
        let has_verdicts = verdict.is_some_and(|column| mostly(grid.body(column), is_verdict));
        let has_counts = mostly(elements.iter().flat_map(|&column| grid.body(column)), |cell| {
            cell_count(cell).is_some()
        });
        // Elements down the side mean that the table is to be transposed.
        let is_upright = has_places || !others().any(|column| mostly(grid.body(column), is_place));
        let has_names = !mostly(elements.iter().map(|&column| &*header[column]), |name| {
            matches!(name, "0" | "1")
        });
        let message = rest().find(|&column| grid::heads_messages(&header[column]));
        (has_counts
            && is_upright
            && has_names
            && (has_places || has_verdicts && elements.len() > 1))
            .then_some(Self {
                name,
                verdict,
                message,
                elements,
                has_places,
                was_transposed: grid.lines.is_empty(),
            })
    }
}

fn read_bare(found: &mut [InputFile], reader: &mut Reader) -> Result<()> {
    // Of several, those are coverage that look most like it.
    let mut likeness = Vec::new();
    for file in found.iter().filter(|file| file.is(&BARE)) {
        let layout = sampled(&Head { name: "", bytes: &file.input.head(8 << 20)? });
        likeness.push(
            layout.map(|layout| {
                (layout.has_places && !layout.was_transposed, layout.verdict.is_some())
            }),
        );
    }
    let best = likeness.iter().max().filter(|_| !found.iter().any(InputFile::has_coverage));
    for (file, likeness) in found.iter_mut().filter(|file| file.is(&BARE)).zip(&likeness) {
        if Some(likeness) == best {
            reader.within(file, |reader| read(&file.input, reader))?;
        } else {
            file.format = verdicts::as_table(&file.input)?;
        }
    }
    Ok(())
}

fn read(input: &Input, reader: &mut Reader) -> Result<()> {
    let bytes = input.bytes()?;
    let odd = || {
        Problem::new(
            "the table's columns cannot be told",
            "Give it a header, a column for each line and one named result.",
        )
    };
    let upright = Grid::parse(&bytes, grid::separator(&bytes).ok_or_else(odd)?);
    let uneven = upright.check_widths();
    let (grid, layout) = laid_out(upright).ok_or_else(odd)?;
    if layout.was_transposed { uneven } else { grid.check_widths() }?;
    let ids = layout
        .elements
        .iter()
        .map(|&column| reader.named(grid.cell(0, column)))
        .collect::<Result<Vec<Id>>>()?;

    let mut tests = Vec::new();
    // Exports that were pasted together repeat their header.
    for row in (1..grid.rows.len()).filter(|&row| grid.rows[row] != grid.rows[0]) {
        let test = test(&grid, row, &layout, &ids, reader);
        tests.push(test.map_err(|problem| {
            grid.lines.get(row).map_or(problem.clone(), |&line| problem.at(line))
        })?);
    }
    let mut names = BTreeSet::new();
    let repeated: BTreeSet<&String> =
        tests.iter().map(|test| &test.name).filter(|&name| !names.insert(name)).collect();
    if !repeated.is_empty() {
        let cause =
            format!("several rows are named {}, and each counts as a test", listed(repeated));
        reader.warn(Problem::new(cause, "If they are one test, keep one row."));
    }
    reader.uncounted |= tests.iter().all(|test| test.hits.counts().all(|(_, count)| count == 1));
    if layout.verdict.is_some() {
        reader.add_tests(tests);
    } else {
        tests
            .into_iter()
            .for_each(|test| reader.add_record(RecordName::Own(test.name.clone()), test));
    }
    Ok(())
}

fn test(grid: &Grid, row: usize, layout: &Layout, ids: &[Id], reader: &mut Reader) -> Result<Test> {
    let cell = |column: Option<usize>| column.map_or("", |column| grid.cell(row, column));
    for (&column, &id) in layout.elements.iter().zip(ids) {
        let count = cell_count(grid.cell(row, column)).ok_or_else(|| {
            let (text, element) = (quoted(grid.cell(row, column)), quoted(grid.cell(0, column)));
            Problem::new(
                format!("the cell of {element} is {text}"),
                "Write a hit count, an x, or nothing.",
            )
        })?;
        reader.hit(id, count);
    }
    let verdict: Verdict =
        grid::verdict(cell(layout.verdict), reader.options.fail_value.as_deref())?;
    let test = match cell(layout.name) {
        "" => Test::of_row(row - 1, verdict, reader.take_hits()),
        name => Test::new(name, verdict, reader.take_hits()),
    };
    Ok(Test { message: cell(layout.message).into(), ..test })
}
