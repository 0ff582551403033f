//! An entity's state, as one component or as several.
//!
//! bevy_replicon looks up visibility for each component, entity and client, and sends a changed
//! component whole. So one component takes the least time, and several take the fewest bytes.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::script::{EQUIPMENT, Row};

#[derive(Component, Serialize, Deserialize, PartialEq)]
struct Position([u32; 3]);

#[derive(Component, Serialize, Deserialize, PartialEq)]
struct Course {
    velocity: [i16; 3],
    rotation: [u16; 3],
}

#[derive(Component, Serialize, Deserialize, PartialEq)]
struct Attributes([u16; 3]);

#[derive(Component, Serialize, Deserialize, PartialEq)]
struct Looks {
    traits: [u8; 4],
    action: u8,
    /// The slot, id and kind of each item.
    equipment: Vec<(u8, u32, u16)>,
}

#[derive(Component, Serialize, Deserialize, PartialEq)]
struct Whole(Position, Course, Attributes, Looks);

impl Whole {
    fn new(row: &Row) -> Self {
        let slots = row[EQUIPMENT..].chunks(2).zip(0..);
        Self(
            Position([0, 1, 2].map(|field| row[field] as u32)),
            Course {
                velocity: [3, 4, 5].map(|field| row[field] as i16),
                rotation: [6, 7, 8].map(|field| row[field] as u16),
            },
            Attributes([9, 10, 11].map(|field| row[field] as u16)),
            Looks {
                traits: [12, 13, 14, 15].map(|field| row[field] as u8),
                action: row[16] as u8,
                equipment: slots
                    .filter(|(item, _)| item[0] != 0)
                    .map(|(item, slot)| (slot, item[0] as u32, item[1] as u16))
                    .collect(),
            },
        )
    }
}

#[derive(Clone, Copy)]
pub enum Layout {
    Whole,
    Split,
}

impl Layout {
    pub fn register(self, app: &mut App) {
        match self {
            Self::Whole => app.replicate::<Whole>(),
            Self::Split => app
                .replicate::<Position>()
                .replicate::<Course>()
                .replicate::<Attributes>()
                .replicate::<Looks>(),
        };
    }

    pub fn write(self, entity: &mut EntityWorldMut, row: &Row) {
        let whole = Whole::new(row);
        match self {
            Self::Whole => set(entity, whole),
            Self::Split => {
                set(entity, whole.0);
                set(entity, whole.1);
                set(entity, whole.2);
                set(entity, whole.3);
            }
        }
    }

    pub fn holds(self, entity: EntityRef, row: &Row) -> bool {
        let whole = Whole::new(row);
        match self {
            Self::Whole => entity.get() == Some(&whole),
            Self::Split => {
                entity.get() == Some(&whole.0)
                    && entity.get() == Some(&whole.1)
                    && entity.get() == Some(&whole.2)
                    && entity.get() == Some(&whole.3)
            }
        }
    }
}

/// Marks the component as changed only if it is.
fn set<C: Component + PartialEq>(entity: &mut EntityWorldMut, value: C) {
    if entity.get() != Some(&value) {
        entity.insert(value);
    }
}
