pub mod b_counter_app;
