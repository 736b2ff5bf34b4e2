//! A character as the caller describes it, and as a move sees it.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::DVec3;

use super::Line;
use crate::bodies::validate::{self, AXES};
use crate::geometry::real::widen;
use crate::query::cast::Hit;
use crate::types::{Element, Error, Result};

/// The skin is at least this share of the position and the motion, so that rounding is small beside it.
const MIN_SKIN: f64 = 32.0 * f32::EPSILON as f64;

/// An upright sphere or capsule and its next move, for [`Scene::move_characters`](crate::Scene::move_characters).
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[doc(alias("character_controller", "kcc"))]
pub struct Character {
    position: [f32; 3],
    motion: [f32; 3],
    radius: f32,
    length: f32,
    up: [f32; 3],
    step_height: f32,
    max_slope: f32,
    ride_height: f32,
    skin: f32,
    mask: u32,
    world: u32,
}

impl Character {
    /// A sphere with its centre at `position`.
    pub fn sphere(position: [f32; 3], radius: f32) -> Self {
        Self::capsule(position, radius, 0.0)
    }

    /// A capsule with its middle at `position`, whose axis is `length` long.
    pub fn capsule(position: [f32; 3], radius: f32, length: f32) -> Self {
        Self {
            position,
            motion: [0.0; 3],
            radius,
            length,
            up: [0.0, 1.0, 0.0],
            step_height: radius,
            max_slope: FRAC_PI_4,
            ride_height: 0.0,
            skin: radius / 50.0,
            mask: u32::MAX,
            world: 0,
        }
    }

    /// Where it starts this move.
    pub fn position(self, position: [f32; 3]) -> Self {
        Self { position, ..self }
    }

    /// How far it tries to go in this move, with any fall or jump. Default: nowhere.
    pub fn motion(self, motion: [f32; 3]) -> Self {
        Self { motion, ..self }
    }

    /// Which way is up. Default +y.
    pub fn up(self, up: [f32; 3]) -> Self {
        Self { up, ..self }
    }

    /// The highest step that it climbs, or follows down. Default: its radius.
    pub fn step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// The steepest ground that it stands on, in radians from level. Default π/4.
    pub fn max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// How far above the ground it is carried, as if on legs as wide as itself. Default: its skin.
    pub fn ride_height(self, ride_height: f32) -> Self {
        Self { ride_height, ..self }
    }

    /// The gap that it keeps to what it meets. Default: a fiftieth of its radius.
    pub fn skin(self, skin: f32) -> Self {
        Self { skin, ..self }
    }

    /// As [`Cast::mask`](crate::Cast::mask). Leave out the layer of any body that stands for the character.
    pub fn mask(self, mask: u32) -> Self {
        Self { mask, ..self }
    }

    /// As [`Cast::world`](crate::Cast::world).
    pub fn world(self, world: u32) -> Self {
        Self { world, ..self }
    }

    fn check(&self, element: Element) -> Result<()> {
        validate::point(element, AXES, self.position)?;
        validate::point(element, ["the motion's x", "the motion's y", "the motion's z"], self.motion)?;
        let lengths = [
            ("radius", self.radius),
            ("length", self.length),
            ("step height", self.step_height),
            ("ride height", self.ride_height),
            ("skin", self.skin),
        ];
        lengths.into_iter().try_for_each(|(quantity, value)| validate::length(element, quantity, value))?;
        let settings = [
            ("radius", self.radius, self.radius > 0.0, "above 0"),
            ("skin", self.skin, self.skin > 0.0, "above 0"),
            (
                "max slope",
                self.max_slope,
                (0.0..FRAC_PI_2).contains(&self.max_slope),
                "in radians, from 0 to under π/2",
            ),
        ];
        let fault = settings.into_iter().find(|&(_, _, is_sound, _)| !is_sound);
        fault.map_or(Ok(()), |(quantity, value, _, range)| {
            Err(Error::InvalidSetting { element, quantity, value, range })
        })
    }
}

/// Where a character's move ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    position: [f32; 3],
    ground: Option<Hit>,
    obstacle: Option<Hit>,
}

impl Placement {
    /// Of its centre.
    pub fn position(&self) -> [f32; 3] {
        self.position
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.ground.is_some()
    }

    /// What it stands on: the feature, the point and the normal there.
    pub fn ground(&self) -> Option<Hit> {
        self.ground
    }

    /// The last wall, ceiling or steep slope that turned or stopped it.
    pub fn obstacle(&self) -> Option<Hit> {
        self.obstacle
    }
}

/// A character during its move.
pub(super) struct Mover<'a> {
    pub line: &'a Line,
    index: usize,
    pub position: DVec3,
    pub motion: DVec3,
    pub up: DVec3,
    pub radius: f64,
    pub skin: f64,
    /// Where its axis ends, above its position. The lower end includes its legs.
    pub ends: [f64; 2],
    pub step_height: f64,
    pub max_slope: f64,
    pub mask: u32,
    pub world: u32,
    pub obstacle: Option<Hit>,
}

impl<'a> Mover<'a> {
    pub fn new(character: &Character, index: usize, line: &'a Line) -> Result<Self> {
        let element = Element::Character { index };
        character.check(element)?;
        let [position, motion, up] = [character.position, character.motion, character.up].map(widen);
        let skin = f64::from(character.skin).max(MIN_SKIN * (position.abs() + motion.abs()).max_element());
        let half = f64::from(character.length) / 2.0;
        Ok(Self {
            line,
            index,
            position,
            motion,
            up: up.try_normalize().ok_or(Error::InvalidDirection { element })?,
            radius: character.radius.into(),
            skin,
            ends: [-half - (f64::from(character.ride_height) - skin).max(0.0), half],
            step_height: character.step_height.into(),
            max_slope: character.max_slope.into(),
            mask: character.mask,
            world: character.world,
            obstacle: None,
        })
    }

    pub fn placement(&self, ground: Option<Hit>) -> Placement {
        let own = |mut hit: Hit| {
            (hit.packed.query, hit.packed.distance) = (self.index as u32, 0.0);
            hit
        };
        Placement {
            position: self.position.as_vec3().into(),
            ground: ground.map(own),
            obstacle: self.obstacle.map(own),
        }
    }

    /// The part of a vector at right angles to up.
    pub fn level(&self, vector: DVec3) -> DVec3 {
        vector.reject_from_normalized(self.up)
    }

    /// Whether it can stand on a surface with this normal.
    pub fn is_walkable(&self, normal: DVec3) -> bool {
        // A slope that is exactly at the limit counts, however its normal was rounded.
        normal.dot(self.up) >= (self.max_slope + 1e-3).cos().max(1e-6)
    }
}
