//! A kinematic character controller: collide-and-slide, by shape casts. docs/characters.md gives the rules.
//!
//! Each character's move is written as if it were alone. It waits at every cast, and those of all the
//! characters go to the scene as one batch.

mod clearance;
mod controller;
mod ground;
mod travel;

use std::cell::Cell;
use std::future::Future;
use std::task::{Context, Poll, Waker};

use controller::Mover;
pub use controller::{Character, Placement};

use crate::query::cast::{Cast, Hit, HitQuery, Probe};
use crate::scene::Scene;
use crate::types::Result;

enum Request {
    FirstHit(Cast),
    Overlaps(Probe),
}

/// Where one character's request waits, and then its hits.
#[derive(Default)]
struct Line {
    request: Cell<Option<Request>>,
    reply: Cell<Vec<Hit>>,
}

impl Line {
    async fn ask(&self, request: Request) -> Vec<Hit> {
        let mut request = Some(request);
        std::future::poll_fn(|_| match request.take() {
            None => Poll::Ready(self.reply.take()),
            waiting => {
                self.request.set(waiting);
                Poll::Pending
            }
        })
        .await
    }
}

impl Scene {
    /// Moves each character as far along its motion as the scene lets it, and says where it ends. Characters
    /// do not meet each other, and the scene is left as it is.
    ///
    /// # Errors
    /// If a character has an invalid number, and as for [`cast`](Self::cast).
    #[doc(alias("character_controller", "collide_and_slide", "kcc"))]
    pub fn move_characters(&mut self, characters: &[Character]) -> Result<Vec<Placement>> {
        let lines: Vec<_> = characters.iter().map(|_| Line::default()).collect();
        let start = |index: usize| {
            Ok((index, Box::pin(Mover::new(&characters[index], index, &lines[index])?.travel())))
        };
        let mut moving = (0..characters.len()).map(start).collect::<Result<Vec<_>>>()?;
        let mut placements = vec![None; characters.len()];
        while !moving.is_empty() {
            moving.retain_mut(|(index, travel)| {
                if let Poll::Ready(placement) = travel.as_mut().poll(&mut Context::from_waker(Waker::noop()))
                {
                    placements[*index] = Some(placement);
                }
                placements[*index].is_none()
            });
            self.answer(moving.iter().map(|(index, _)| &lines[*index]))?;
        }
        Ok(placements.into_iter().flatten().collect())
    }

    fn answer<'a>(&mut self, lines: impl Iterator<Item = &'a Line>) -> Result<()> {
        let (mut casts, mut probes): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) = Default::default();
        for line in lines {
            match line.request.take() {
                Some(Request::FirstHit(cast)) => casts.extend([(cast, line)]),
                Some(Request::Overlaps(probe)) => probes.extend([(probe, line)]),
                None => {}
            }
        }
        let replies = [
            (self.cast(&casts.0, &HitQuery::first())?, casts.1),
            (self.overlaps(&probes.0, &HitQuery::all())?, probes.1),
        ];
        for (hits, lines) in replies {
            (0..).zip(lines).for_each(|(query, line)| line.reply.set(hits.of(query).collect()));
        }
        Ok(())
    }
}
