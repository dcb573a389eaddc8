pub mod ctl_dosing_app;
