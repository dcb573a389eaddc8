// The values that the pump's threads exchange. Volumes are in units of 0.1 ml.
package Pump {
  private import HAMR::*;

  // A fresh syringe, and how fast to give it.
  part def Order :> Data {
    part rate : Base_Types::Integer_32;    // units a frame
    part volume : Base_Types::Integer_32;  // units in all

    language "GUMBO" /*{
      invariants
        inv lastsAFrame "An order holds at least one whole dose.":
          rate <= volume;
    }*/
  }

  enum def Motion {
    enum Load;  // draw the plunger back to hold `amount`
    enum Push;  // give `amount` to the patient
  }

  part def Command :> Data {
    part motion : Motion;
    part amount : Base_Types::Integer_32;
  }

  // The state of the tube between the syringe and the patient.
  enum def Line {
    enum Clear;
    enum Occluded;
  }

  enum def Status {
    enum Idle;
    enum Infusing;
    enum Blocked;
  }

  enum def Lamp {
    enum Dark;
    enum Green;
    enum Red;
  }

  part def Panel :> Data {
    part lamp : Lamp;
    part bars : Base_Types::Integer_32;  // the size of this frame's dose, from 0 to 4
  }
}
