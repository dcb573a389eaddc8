pub mod drv_motor_app;
