//! The verifier: the rule applied cell by cell. No method or encoding uses any of this.

use super::instance::Region;
use super::{Board, Instance, Rule};

impl Instance {
    /// What `start` becomes after `delta` steps.
    ///
    /// # Errors
    /// If `start` has the wrong size.
    pub fn run(&self, start: &Board) -> Result<Board, String> {
        let mut regions = self.regions();
        let first = regions.next().ok_or("the instance has no start")?;
        if start.size() != (first.height, first.width) {
            let ((height, width), needed) = (start.size(), (first.height, first.width));
            return Err(format!(
                "the answer has {height} rows and {width} columns, and needs {} and {}",
                needed.0, needed.1
            ));
        }
        let mut cells = Vec::with_capacity(start.area());
        (0..start.height()).for_each(|row| cells.extend(start.row(row).map(u8::from)));
        let start = Generation { region: first, cells };
        let Generation { region, cells } =
            regions.fold(start, |parent, region| parent.child(region, self.rule(), self.wraps()));
        Ok(Board::from_fn(region.height, region.width, |row, column| {
            cells[row * region.width + column] == 1
        }))
    }

    /// The cells that matter and that `start` gets wrong.
    ///
    /// # Errors
    /// If `start` has the wrong size.
    pub fn wrong_cells(&self, start: &Board) -> Result<Board, String> {
        let result = self.run(start)?;
        Ok(Board::from_fn(result.height(), result.width(), |row, column| {
            self.required(row, column) == Some(!result.get(row, column))
        }))
    }
}

/// A 0 or 1 for each cell of a region, row by row.
struct Generation {
    region: Region,
    cells: Vec<u8>,
}

impl Generation {
    fn child(&self, region: Region, rule: Rule, wraps: bool) -> Self {
        let stride = region.width + 2;
        let around = self.with_border(region, wraps);
        let mut cells = Vec::with_capacity(region.height * region.width);
        for row in 0..region.height {
            let [above, here, below] = [0, 1, 2].map(|k| &around[(row + k) * stride..][..stride]);
            cells.extend((1..stride - 1).map(|x| {
                let column = |x: usize| above[x] + here[x] + below[x];
                let neighbours = column(x - 1) + above[x] + below[x] + column(x + 1);
                u8::from(rule.lives(here[x] == 1, neighbours))
            }));
        }
        Self { region, cells }
    }

    /// This generation's cells in `region` and in the ring around it.
    fn with_border(&self, region: Region, wraps: bool) -> Vec<u8> {
        let places = |first: isize, count: usize, length: usize| -> Vec<Option<usize>> {
            let place = |at: isize| match usize::try_from(at) {
                Ok(inside) if inside < length => Some(inside),
                _ => wraps.then(|| at.rem_euclid(length as isize) as usize),
            };
            (first - 1..first + count as isize + 1).map(place).collect()
        };
        let Region { top, left, height, width } = self.region;
        let rows = places(region.top - top, region.height, height);
        let columns = places(region.left - left, region.width, width);
        let mut cells = Vec::with_capacity(rows.len() * columns.len());
        for row in rows {
            let cell = |column: &Option<usize>| Some(self.cells[row? * width + (*column)?]);
            cells.extend(columns.iter().map(|column| cell(column).unwrap_or(0)));
        }
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::Boundary;

    fn board(picture: &str) -> Board {
        let rows: Vec<&[u8]> = picture.split(' ').map(str::as_bytes).collect();
        Board::from_fn(rows.len(), rows[0].len(), |row, column| rows[row][column] == b'O')
    }

    fn after(start: &str, delta: u32, boundary: Boundary) -> Board {
        Instance::new(board(start), delta, boundary).unwrap().run(&board(start)).unwrap()
    }

    #[test]
    fn a_glider_moves_one_cell_in_four_steps_and_around_a_torus() {
        let glider = ".O.... ..O... OOO... ...... ...... ......";
        assert_eq!(
            after(glider, 4, Boundary::Dead),
            board("...... ..O... ...O.. .OOO.. ...... ......")
        );
        assert_eq!(after(glider, 24, Boundary::Torus), board(glider));
    }

    #[test]
    fn a_blinker_on_the_edge_wraps_or_is_cut() {
        let blinker = ".OOO. ..... ..... .....";
        assert_eq!(after(blinker, 1, Boundary::Torus), board("..O.. ..O.. ..... ..O.."));
        assert_eq!(after(blinker, 1, Boundary::Dead), board("..O.. ..O.. ..... ....."));
    }

    #[test]
    fn only_masked_cells_can_be_wrong() {
        let instance = Instance::new(board("OO. O.."), 1, Boundary::Dead).unwrap();
        let masked = instance.clone().with_mask(board("O.O ...")).unwrap();
        assert_eq!(instance.wrong_cells(&board("... ...")), Ok(board("OO. O..")));
        assert_eq!(masked.wrong_cells(&board("... ...")), Ok(board("O.. ...")));
    }

    #[test]
    fn a_start_of_another_size_is_refused() {
        let instance = Instance::new(board("OO. O.."), 1, Boundary::Dead).unwrap();
        let objection = instance.run(&board(".. .. ..")).unwrap_err();
        assert_eq!(objection, "the answer has 3 rows and 2 columns, and needs 2 and 3");
    }
}
