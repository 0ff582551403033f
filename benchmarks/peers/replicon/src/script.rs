//! Reads a workload's script. ../../script.py has the format.

pub const EQUIPMENT: usize = 17;
pub type Row = [i32; EQUIPMENT + 2 * 16];

pub struct Script {
    pub side: i32,
    pub clients: usize,
    pub warm_up_ticks: usize,
    pub ticks: usize,
    pub view_radius: i32,
    pub search_every: usize,
    pub search_radius: i32,
    pub stale_radius: i32,
    pub rows: Vec<Row>,
    pub points: Vec<[i32; 2]>,
    words: std::vec::IntoIter<i32>,
}

impl Script {
    pub fn new(bytes: &[u8]) -> Self {
        let words = bytes.as_chunks().0.iter().copied().map(i32::from_le_bytes);
        let mut words = words.collect::<Vec<_>>().into_iter();
        let mut next = || words.next().expect("the script should have a header");
        let (side, clients, entities) = (next(), next() as usize, next() as usize);
        Self {
            side,
            clients,
            warm_up_ticks: next() as usize,
            ticks: next() as usize,
            view_radius: next(),
            search_every: next() as usize,
            search_radius: next(),
            stale_radius: next(),
            rows: vec![[0; _]; entities],
            points: vec![[0; 2]; entities],
            words,
        }
    }

    /// Applies the next frame, and returns the entities that it changes.
    pub fn play(&mut self) -> Vec<usize> {
        let mut next = || self.words.next().expect("the script should be whole");
        let mut changed = Vec::new();
        for _ in 0..next() {
            let (entity, field) = (next() as usize, next() as usize);
            let row = &mut self.rows[entity];
            row[field] = next();
            self.points[entity] = [row[0], row[1]];
            changed.push(entity);
        }
        changed.dedup();
        changed
    }

    pub fn within(&self, a: usize, b: usize, radius: i32) -> bool {
        let square = |axis: usize| i64::from(self.points[a][axis] - self.points[b][axis]).pow(2);
        square(0) + square(1) <= i64::from(radius).pow(2)
    }
}
