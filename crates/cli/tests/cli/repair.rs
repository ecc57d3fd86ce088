//! `sinew edit repair`.
