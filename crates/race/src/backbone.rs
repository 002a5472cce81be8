//! The backbone of an instance, as far as it is known.

/// The cells that are *forced*: those that have the same value in every solution.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Backbone {
    forced: Vec<Option<bool>>,
    values: Vec<Option<bool>>,
}

impl Backbone {
    /// Returns whether a cell is forced, or `None` if that is undecided. Cells are numbered row by row.
    pub fn is_forced(&self, cell: usize) -> Option<bool> {
        self.forced.get(cell).copied().flatten()
    }

    /// Returns, for each cell and then for each of its values, whether some solution has that value there, or `None` if
    /// that is undecided. It is empty unless candidates were asked for.
    pub fn values(&self) -> &[Option<bool>] {
        &self.values
    }

    /// Returns whether every cell is known to be either forced or free, and none of the [values](Backbone::values) is
    /// undecided.
    pub fn is_complete(&self) -> bool {
        !self.forced.is_empty() && self.forced.iter().chain(&self.values).all(Option::is_some)
    }

    /// Returns whether the backbone also says which values each cell can have.
    #[doc(hidden)]
    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// Returns the number of cells that are known to be forced.
    pub fn forced_count(&self) -> usize {
        self.forced.iter().filter(|&&cell| cell == Some(true)).count()
    }

    /// Creates a backbone from the value of [`Backbone::is_forced`] for each cell.
    #[doc(hidden)]
    pub fn of(forced: Vec<Option<bool>>) -> Self {
        Self { forced, values: Vec::new() }
    }

    /// Creates a backbone from its [values](Backbone::values).
    #[doc(hidden)]
    pub fn of_values(values: Vec<Option<bool>>, values_per_cell: usize) -> Self {
        let is_forced =
            |cell: &[Option<bool>]| match cell.iter().filter(|&&value| value == Some(true)).count()
            {
                2.. => Some(false),
                count => (count == 1 && !cell.contains(&None)).then_some(true),
            };
        Self { forced: values.chunks(values_per_cell).map(is_forced).collect(), values }
    }

    /// Copies from `other` whatever is undecided in `self`.
    pub(crate) fn merge(&mut self, other: &Self) {
        for (known, others) in
            [(&mut self.forced, &other.forced), (&mut self.values, &other.values)]
        {
            known.resize(known.len().max(others.len()), None);
            known.iter_mut().zip(others).for_each(|(known, other)| *known = known.or(*other));
        }
    }
}
