//! Who sees what, which bevy_replicon leaves to the game.

use crate::script::Script;

const CELL: i32 = 6400;

pub struct Interest {
    pub views: Vec<Vec<usize>>,
    width: usize,
    cells: Vec<Vec<usize>>,
    was_held: Vec<bool>,
    before: Vec<usize>,
}

impl Interest {
    pub fn new(script: &Script) -> Self {
        let width = (script.side / CELL + 1) as usize;
        Self {
            views: vec![Vec::new(); script.clients],
            width,
            cells: vec![Vec::new(); width * width],
            was_held: vec![false; script.rows.len()],
            before: Vec::new(),
        }
    }

    /// Calls `show(client, entity, visible)` for each entity that enters or leaves a view.
    pub fn update(
        &mut self,
        script: &Script,
        tick: usize,
        mut show: impl FnMut(usize, usize, bool),
    ) {
        let (width, radius) = (self.width, script.search_radius);
        let line = |at: i32| (at.clamp(0, script.side) / CELL) as usize;
        self.cells.iter_mut().for_each(Vec::clear);
        for (entity, &[x, y]) in script.points.iter().enumerate() {
            self.cells[line(y) * width + line(x)].push(entity);
        }

        let step = if tick == 0 { 1 } else { script.search_every };
        for client in (tick % step..script.clients).step_by(step) {
            let view = &mut self.views[client];
            std::mem::swap(view, &mut self.before);
            for &entity in &self.before {
                self.was_held[entity] = true;
            }
            let [x, y] = script.points[client];
            for row in line(y - radius)..=line(y + radius) {
                let cells = &self.cells[row * width..][line(x - radius)..=line(x + radius)];
                let candidates = cells.iter().flatten();
                view.extend(candidates.filter(|&&entity| script.within(client, entity, radius)));
            }
            for &entity in view.iter() {
                if !std::mem::take(&mut self.was_held[entity]) {
                    show(client, entity, true);
                }
            }
            for entity in self.before.drain(..) {
                if std::mem::take(&mut self.was_held[entity]) {
                    show(client, entity, false);
                }
            }
        }
    }
}
