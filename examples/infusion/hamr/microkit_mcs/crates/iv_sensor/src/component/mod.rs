pub mod iv_sensor_app;
