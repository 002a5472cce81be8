//! [`Sheet`], the format-independent picture that the terminal, SVG, PNG, GIF and PDF renderers all draw.

use super::Figure;

/// Red, green and blue.
pub type Rgb = [u8; 3];
/// Pure white.
pub const WHITE: Rgb = [255; 3];
/// Pure black.
pub const BLACK: Rgb = [0; 3];

/// The colour of the lines between squares, on a screen.
pub(super) const THIN_LINE: Rgb = [190; 3];

/// Parses a CSS colour, hexadecimal digits with or without `#`, or `r, g, b`.
pub fn parse_colour(description: &str) -> Result<Rgb, String> {
    let parse = |text: &str| csscolorparser::parse(text).ok();
    let colour = parse(description.trim()).or_else(|| parse(&format!("rgb({description})")));
    let [red, green, blue, _] =
        colour.ok_or("expected a colour, such as white or #87ceeb")?.to_rgba8();
    Ok([red, green, blue])
}

/// Formats a colour as six hex digits, with no `#`.
pub fn hex([red, green, blue]: Rgb) -> String {
    format!("{red:02x}{green:02x}{blue:02x}")
}

/// Returns colour `number` in a sequence whose hues are far apart.
pub fn distinct_colour(number: usize) -> Rgb {
    const GOLDEN_ANGLE: f32 = 137.5;
    let [red, green, blue, _] =
        csscolorparser::Color::from_hsla(GOLDEN_ANGLE * number as f32, 0.7, 0.5, 1.0).to_rgba8();
    [red, green, blue]
}

/// Returns the perceived lightness of a colour, from 0 to 2,550.
pub fn lightness(colour: &Rgb) -> u32 {
    let [red, green, blue] = colour.map(u32::from);
    3 * red + 6 * green + blue
}

/// One cell of a [`Sheet`].
#[derive(Clone, Debug)]
pub struct Square {
    /// The background colour.
    pub fill: Rgb,
    /// The text in the square, which may contain only digits, `?` and `×`.
    pub text: String,
    /// The character that represents the fill on a terminal without colour.
    pub symbol: char,
}

/// Returns the colour for text on `fill`: black or white, whichever contrasts more.
pub fn ink_on(fill: Rgb) -> Rgb {
    if lightness(&fill) > 1300 { BLACK } else { WHITE }
}

/// A picture made of squares: a grid, with optional margins above and to the left for clues.
pub trait Sheet {
    /// Returns the numbers of rows and columns, including the margins.
    fn size(&self) -> (usize, usize);
    /// Returns the row and column at which the grid starts.
    fn margins(&self) -> (usize, usize);
    /// Returns the numbers of rows and columns between dark lines, or `None` for no dark lines. The default is five, as
    /// in a printed nonogram.
    fn dark_line_spacing(&self) -> Option<(usize, usize)> {
        Some((5, 5))
    }
    /// Returns the title, which SVG and PNG draw above the sheet.
    fn title(&self) -> &str {
        ""
    }
    /// Returns the square at a position, or `None` if nothing is drawn there.
    fn square(&self, row: usize, column: usize) -> Option<Square>;
    /// Returns the whole picture as figures, from the bottom layer to the top, if squares cannot show all of it. SVG,
    /// PNG and PDF then draw these figures and no squares.
    fn figures(&self) -> Option<Vec<Figure>> {
        None
    }
}

/// Adds a title to a sheet.
pub struct Titled(pub String, pub Box<dyn Sheet>);

impl Sheet for Titled {
    fn size(&self) -> (usize, usize) {
        self.1.size()
    }

    fn margins(&self) -> (usize, usize) {
        self.1.margins()
    }

    fn dark_line_spacing(&self) -> Option<(usize, usize)> {
        self.1.dark_line_spacing()
    }

    fn square(&self, row: usize, column: usize) -> Option<Square> {
        self.1.square(row, column)
    }

    fn figures(&self) -> Option<Vec<Figure>> {
        self.1.figures()
    }

    fn title(&self) -> &str {
        &self.0
    }
}

/// Returns the rows and columns of a page that holds the sheets one below another, with one blank square around each.
pub(super) fn page_size(sheets: &[Box<dyn Sheet>]) -> (usize, usize) {
    let sizes = sheets.iter().map(|sheet| sheet.size());
    sizes.fold((1, 2), |page, (rows, columns)| (page.0 + rows + 1, page.1.max(columns + 2)))
}

/// Returns the positions of the horizontal and the vertical dark lines, in squares from the top and left edges.
pub(super) fn dark_lines(sheet: &dyn Sheet) -> [impl Iterator<Item = usize>; 2] {
    let (rows, columns) = sheet.size();
    let (top, left) = sheet.margins();
    let (row_spacing, column_spacing) = sheet.dark_line_spacing().unzip();
    let positions = |margin: usize, size: usize, spacing: Option<usize>| {
        spacing.into_iter().flat_map(move |spacing| (margin..size).step_by(spacing).chain([size]))
    };
    [positions(top, rows, row_spacing), positions(left, columns, column_spacing)]
}
