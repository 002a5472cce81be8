//! Run-length encoded patterns, one after another, each named on a `#N` line.

use std::io::{self, Write};

use super::sketch::{Bounds, Sketch};
use super::{Pattern, RuleString, fault};
use crate::input::{Lines, text};
use crate::life::{Board, Instance, Rule};
use crate::output::printable;

const LINE_LENGTH: usize = 70;

/// Writes `start` with the rule, and the bounded grid or the position, so that Golly will run it
/// as we do.
pub(crate) fn write(
    out: &mut impl Write,
    name: &str,
    remark: &str,
    instance: &Instance,
    start: &Board,
) -> io::Result<()> {
    let (grid, corner) = (RuleString::grid_of(instance), -i64::from(instance.overhang(start)));
    if grid.is_empty() {
        writeln!(out, "#CXRLE Pos={corner},{corner}")?;
    }
    writeln!(out, "#N {}\n#C {remark}", printable(name))?;
    let symbol = |row, column| if start.get(row, column) { b'o' } else { b'b' };
    write_cells(out, start.size(), &format!("{}{grid}", instance.rule()), symbol)
}

/// Writes the cells of the target that are in `mask`, as `--dont-care` reads them.
pub(crate) fn write_masked(
    out: &mut impl Write,
    remarks: &[String],
    instance: &Instance,
    mask: &Board,
) -> io::Result<()> {
    remarks.iter().try_for_each(|remark| writeln!(out, "#C {remark}"))?;
    let rule = Some(instance.rule()).filter(|&rule| rule != Rule::CONWAY);
    let rule = rule.map_or("Life".into(), |rule| rule.to_string());
    let symbol = |row, column| match (mask.get(row, column), instance.target().get(row, column)) {
        (false, _) => b'.',
        (true, true) => b'A',
        (true, false) => b'B',
    };
    write_cells(
        out,
        mask.size(),
        &format!("{rule}History{}", RuleString::grid_of(instance)),
        symbol,
    )
}

fn write_cells(
    out: &mut impl Write,
    (height, width): (usize, usize),
    rule: &str,
    symbol: impl Fn(usize, usize) -> u8,
) -> io::Result<()> {
    writeln!(out, "x = {width}, y = {height}, rule = {rule}")?;
    let (mut body, mut rows_ended) = (Body::default(), 0);
    let mut cells = Vec::with_capacity(width);
    for row in 0..height {
        cells.clear();
        cells.extend((0..width).map(|column| symbol(row, column)));
        let used = cells.iter().rposition(|cell| !b"b.".contains(cell)).map_or(0, |last| last + 1);
        for run in cells[..used].chunk_by(u8::eq) {
            body.push(std::mem::take(&mut rows_ended), b'$')?;
            body.push(run.len(), run[0])?;
        }
        rows_ended += 1;
    }
    body.push(1, b'!')?;
    out.write_all(&body.text)?;
    writeln!(out)
}

#[derive(Default)]
struct Body {
    text: Vec<u8>,
    line_start: usize,
}

impl Body {
    fn push(&mut self, count: usize, symbol: u8) -> io::Result<()> {
        let run_start = self.text.len();
        match count {
            0 => return Ok(()),
            1 => {}
            2..=9 => self.text.push(b'0' + count as u8),
            _ => write!(self.text, "{count}")?,
        }
        self.text.push(symbol);
        if self.text.len() - self.line_start > LINE_LENGTH {
            self.text.insert(run_start, b'\n');
            self.line_start = run_start + 1;
        }
        Ok(())
    }
}

pub(super) fn is_header(line: &str) -> bool {
    let mut symbols = line.bytes().filter(|symbol| !symbol.is_ascii_whitespace());
    let is_next = |word: &str, symbols: &mut dyn Iterator<Item = u8>| {
        word.bytes().all(|due| symbols.next().is_some_and(|found| found.eq_ignore_ascii_case(&due)))
    };
    is_next("x=", &mut symbols) && is_next(",y=", &mut symbols.skip_while(u8::is_ascii_digit))
}

/// The next pattern. Any text may follow one, so only the first can do without a header.
pub(super) fn read(lines: &mut Lines, is_first: bool) -> io::Result<Option<Pattern>> {
    let mut sketch = None;
    while lines.advance_to_text()? {
        let line = text(lines.line().trim_ascii()).into_owned();
        let mut current = sketch.take().unwrap_or_else(|| Sketch::new(lines.label()));
        if line.starts_with('#') {
            read_comment(&line, &mut current);
            sketch = Some(current);
        } else if is_header(&line) {
            let size = read_header(&line, &mut current)?;
            return read_body(lines, current, Some(size)).map(Some);
        } else if is_first {
            lines.hold();
            return read_body(lines, current, None).map(Some);
        }
    }
    Ok(None)
}

fn read_comment(line: &str, sketch: &mut Sketch) {
    let position = |settings: &str| {
        let (x, y) = settings.split_once("Pos=")?.1.split_whitespace().next()?.split_once(',')?;
        Some((y.parse::<i32>().ok()?.into(), x.parse::<i32>().ok()?.into()))
    };
    match line.split_once([' ', '\t']) {
        Some(("#N", name)) => sketch.label.id = name.trim().into(),
        Some(("#r", rule)) => sketch.rule = Some(rule.trim().into()),
        Some(("#CXRLE", settings)) => sketch.origin = position(settings).or(sketch.origin),
        _ => {}
    }
}

/// Returns the height and the width.
fn read_header(line: &str, sketch: &mut Sketch) -> io::Result<(i64, i64)> {
    // The rule comes last, and may have commas of its own.
    let mut settings = line.splitn(3, ',').map(|setting| setting.split_once('='));
    let mut side = || settings.next()??.1.trim().parse::<u32>().ok().map(i64::from);
    let (Some(width), Some(height)) = (side(), side()) else {
        return fault("expected \"x = WIDTH, y = HEIGHT\"");
    };
    if let Some(Some((_, rule))) = settings.next() {
        sketch.rule = Some(rule.trim().into());
    }
    if height > 0 && width > 0 {
        let bounds = Bounds::of_cell(0, 0).with(Bounds::of_cell(height - 1, width - 1));
        bounds.size()?;
        sketch.cover(bounds);
    }
    Ok((height, width))
}

fn read_body(
    lines: &mut Lines,
    mut sketch: Sketch,
    size: Option<(i64, i64)>,
) -> io::Result<Pattern> {
    // Some programs write 0 for a size that they have not worked out.
    let size = size.filter(|&(height, width)| height > 0 && width > 0);
    let (mut row, mut column, mut digits, mut high_states): (i64, i64, u32, u8) = (0, 0, 0, 0);
    while lines.advance()? {
        let line = lines.line().trim_ascii();
        let symbols = line.iter().filter(|symbol| !symbol.is_ascii_whitespace() && line[0] != b'#');
        for &symbol in symbols {
            let state = match symbol {
                b'0'..=b'9' => {
                    digits = digits.saturating_mul(10).saturating_add(u32::from(symbol - b'0'));
                    continue;
                }
                // A prefix adds a multiple of 24, of which only the parity matters here.
                b'p'..=b'y' => {
                    high_states = 24;
                    continue;
                }
                b'!' => return sketch.finish(),
                b'$' | b'b' | b'.' => 0,
                b'o' => 1,
                b'A'..=b'X' => std::mem::take(&mut high_states) + (symbol - b'A' + 1),
                _ => return fault(format!("unexpected '{}'", symbol.escape_ascii())),
            };
            if high_states > 0 {
                return fault("a letter from p to y must be followed by one from A to X");
            }
            let count = std::mem::take(&mut digits).max(1);
            let end = column + i64::from(count);
            match size {
                _ if symbol == b'$' => {}
                Some((height, width)) if state > 0 && (row >= height || end > width) => {
                    return fault(format!(
                        "a cell lies outside the stated size of {width}x{height}"
                    ));
                }
                Some(_) if state == 0 => {}
                _ => sketch.draw(row, column, count, state)?,
            }
            (row, column) = if symbol == b'$' { (row + i64::from(count), 0) } else { (row, end) };
            if row.max(column) > i64::from(u32::MAX) {
                return fault("a run is too long");
            }
        }
    }
    fault("the pattern does not end in \"!\"")
}
