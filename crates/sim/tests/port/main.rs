//! The simulator's guards, limits and controls, through its port. `tests/clients` has its services.

mod client;
mod controls;
mod fuzz;
mod guards;
mod guide;
mod limits;
mod sandbox;
