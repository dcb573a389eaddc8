pub mod b_left_app;
