//! The starter's counter, written to have every kind of branch.
//!
//! A comment that starts with `=` has its line's count, and then those of its branches in brackets.
//! They follow from `tests.rs`: 2 boots and 17 whole dispatches, with 4 arrivals and 1 departure.
//! The cars number 1 after 12 of those dispatches, 0 after 2, and 5, 9 and 10 after one each.

#![cfg_attr(rustfmt, rustfmt::skip)]

use crate::bridge::gate_counter_api::*;

pub struct gate_counter {
    pub cars: i32,
}

impl gate_counter {
    pub fn new() -> Self {                                    //= 2
        Self { cars: 0 }                                      //= 2
    }

    pub fn initialize<API: gate_counter_Put_Api>(&mut self, api: &mut gate_counter_Application_Api<API>) { //= 2
        api.put_vacancies(same(10));                          //= 2
    }

    pub fn timeTriggered<API: gate_counter_Full_Api>(&mut self, api: &mut gate_counter_Application_Api<API>) { //= 17
        refuse(self.cars);                                    //= 17
        let arrives = api.get_arrival();                      //= 17
        if arrives && self.cars < 10 {                        //= 17 [4, 13, 4, 0]
            /* Neither a comment
               nor an empty line is code. */

            self.cars += 1;                                   //= 4
        }
        self.cars -= i32::from(api.get_departure());          //= 17
        let free = match self.cars {                          //= 17
            0 => 10,                                          //= 2 [2]
            3 => 7,                                           //= 0 [0]
            cars if cars > 8 && cars < 11 => 10 - cars,       //= 15 [2, 13, 2, 0]
            cars => 10 - cars,                                //= 13
        };
        let mut left = self.cars;                             //= 17
        while left > 4 {                                      //= 22 [5, 17]
            left -= 4;                                        //= 5
        }
        if (free < 1 || free > 20)                            //= 17 [1, 16, 0, 16]
            || !(arrives || left < 2)                         //= 16 [4, 12, 12, 0]
        {
            left = 0;                                         //= 1
        } else if let Some(1) = left.checked_abs() {          //= 16 [14, 2]
            for _ in 0..2 {                                   //= 28 [28]
                left += 1;                                    //= 28
            }
        }
        if same(true) && matches!(self.cars, 5 | 9) {         //= 17 [17, 0, 2, 15]
            left = 0;                                         //= 2
        }
        let free = Some(free).unwrap_or_else(|| left + 1);    //= 17 [0, 17]
        api.put_vacancies(if same(true) { free } else { 0 }); //= 17 [17, 0]
    }
}

fn refuse(cars: i32) {                                        //= 17
    [(); 11].get(if cars == 7 { 11 } else { 0 }).unwrap();    //= 17 [0, 17]
}

fn same<T>(value: T) -> T {                                   //= 36
    value                                                     //= 36
}

fn uncalled(cars: i32) -> i32 {                               //= 0
    if cars > 0 { 1 } else { 2 }                              //= 0 [0, 0]
}

fn uninstantiated<T>(value: T) -> T {                         //= 0 [0]
    value                                                     //= 0
}
