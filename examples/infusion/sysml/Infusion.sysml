// The whole pump: how its threads are connected and scheduled, and what they achieve together.
package Infusion {
  private import HAMR::*;

  part def InfusionPump :> System {
    part op : KeypadProcess;
    part ctl : DosingProcess;
    part drv : MotorProcess;
    part ui : DisplayProcess;
    part iv : SensorProcess;
    part cpu : PumpProcessor;

    connection orders : PortConnection connect op.order to ctl.order;
    connection requests : PortConnection connect op.bolus to ctl.bolus;
    connection statuses : PortConnection connect ctl.status to ui.status;
    connection strokes : PortConnection connect drv.stroke to iv.stroke;

    // Fan-out: the motor and the display each receive every command.
    connection driven : PortConnection connect ctl.command to drv.command;
    connection shown : PortConnection connect ctl.command to ui.command;

    // Feedback: the sensor runs last, so dosing acts on its finding in the next frame.
    connection feedback : PortConnection connect iv.line to ctl.line;

    allocation opOnCpu : Deployment_Properties::Actual_Processor_Binding allocate op to cpu;
    allocation ctlOnCpu : Deployment_Properties::Actual_Processor_Binding allocate ctl to cpu;
    allocation drvOnCpu : Deployment_Properties::Actual_Processor_Binding allocate drv to cpu;
    allocation uiOnCpu : Deployment_Properties::Actual_Processor_Binding allocate ui to cpu;
    allocation ivOnCpu : Deployment_Properties::Actual_Processor_Binding allocate iv to cpu;

    language "GUMBO" /*{
      functions
        // What dosing and the sensor assume of their own state.
        def inRange(perFrame: Base_Types::Integer_32, left: Base_Types::Integer_32,
                    locked: Base_Types::Integer_32,
                    strained: Base_Types::Integer_32): Base_Types::Boolean :=
          1 [i32] <= perFrame and perFrame <= 10 [i32] and
          0 [i32] <= left and left <= 500 [i32] and
          0 [i32] <= locked and locked <= 8 [i32] and
          0 [i32] <= strained and strained <= 20 [i32];

        // Carrying out `c` from `position` leaves at least `left` in the syringe.
        def leavesAtLeast(c: Pump::Command, position: Base_Types::Integer_32,
                          left: Base_Types::Integer_32): Base_Types::Boolean :=
          (c.motion == Pump::Motion.Load implies c.amount >= left) and
          (c.motion == Pump::Motion.Push implies position - c.amount >= left);

        def leavesExactly(c: Pump::Command, position: Base_Types::Integer_32,
                          left: Base_Types::Integer_32): Base_Types::Boolean :=
          (c.motion == Pump::Motion.Load implies c.amount == left) and
          (c.motion == Pump::Motion.Push implies position - c.amount == left);

        def tripped(strained: Base_Types::Integer_32): Base_Types::Boolean :=
          strained == 20 [i32];

      composition nominal {
        components
          keypad  = op.keypad;
          dosing  = ctl.dosing;
          motor   = drv.motor;
          display = ui.display;
          sensor  = iv.sensor;

        // These name outputs, so they mean what was sent, whether or not it arrived.
        ports
          command = dosing.command;
          status  = dosing.status;
          stroke  = motor.stroke;
          panel   = display.panel;
          line    = sensor.line;

        state
          rate      = dosing.rate;
          remaining = dosing.remaining;
          lockout   = dosing.lockout;
          plunger   = motor.plunger;
          strain    = sensor.strain;

        // Neither the motor nor the display reads what the other writes, so either may go first.
        schema {
          keypad;
          dosing;
          split {
            sequence { motor },
            sequence { display }
          };
          label actuated;
          sensor
        }

        // A proof knows at each place only what is asserted there. So a fact is repeated at
        // every place between the thread that makes it true and the one that needs it.
        abstract property Assumptions_Hold "Every thread's compute assumption is met." {
          at START:
            inRange(rate, remaining, lockout, strain) and plunger >= remaining;
          after keypad:
            inRange(rate, remaining, lockout, strain) and plunger >= remaining;
          after dosing "Dosing has counted a command that the motor has yet to carry out.":
            inRange(rate, remaining, lockout, strain) and
            (HasEvent(command) implies leavesAtLeast(command, plunger, remaining)) and
            ((not HasEvent(command)) implies plunger >= remaining);
          before motor:
            inRange(rate, remaining, lockout, strain) and
            (HasEvent(command) implies leavesAtLeast(command, plunger, remaining)) and
            ((not HasEvent(command)) implies plunger >= remaining);
          after motor:
            inRange(rate, remaining, lockout, strain) and plunger >= remaining;
          at actuated:
            inRange(rate, remaining, lockout, strain) and plunger >= remaining;
          after sensor:
            inRange(rate, remaining, lockout, strain) and plunger >= remaining;
          at END:
            inRange(rate, remaining, lockout, strain) and plunger >= remaining;
        }

        property No_Dose_Is_Lost :> Assumptions_Hold
          "Between frames, the syringe holds exactly what dosing has yet to give." {
          at START:
            plunger == remaining;
          after keypad:
            plunger == remaining;
          after dosing:
            (HasEvent(command) implies leavesExactly(command, plunger, remaining)) and
            ((not HasEvent(command)) implies plunger == remaining);
          before motor:
            (HasEvent(command) implies leavesExactly(command, plunger, remaining)) and
            ((not HasEvent(command)) implies plunger == remaining);
          after motor:
            plunger == remaining;
          at actuated:
            plunger == remaining;
          after sensor:
            plunger == remaining;
          at END:
            plunger == remaining;
        }

        property Occlusion_Stops_The_Pump :> Assumptions_Hold
          "A frame that starts with the sensor tripped has no stroke and a red lamp." {
          at START:
            tripped(strain) implies line == Pump::Line.Occluded;
          after keypad:
            tripped(strain) implies line == Pump::Line.Occluded;
          after dosing:
            tripped(strain) implies
              (status == Pump::Status.Blocked and
               (HasEvent(command) implies command.motion == Pump::Motion.Load));
          before motor:
            (tripped(strain) and HasEvent(command)) implies command.motion == Pump::Motion.Load;
          after motor:
            tripped(strain) implies (not HasEvent(stroke));
          before display:
            tripped(strain) implies status == Pump::Status.Blocked;
          after display:
            tripped(strain) implies panel.lamp == Pump::Lamp.Red;
          at actuated "This is the claim. The other places are the steps of its proof.":
            tripped(strain) implies ((not HasEvent(stroke)) and panel.lamp == Pump::Lamp.Red);
          after sensor:
            tripped(strain) implies line == Pump::Line.Occluded;
          at END:
            tripped(strain) implies line == Pump::Line.Occluded;
        }
      }
    }*/
  }

  part def PumpProcessor :> Processor {
    attribute :>> Frame_Period = 1000 [ms];
    attribute :>> Clock_Period = 1 [ms];
  }

  // Each thread has a process of its own, and the processes run by ascending domain.

  part def KeypadProcess :> Process {
    attribute :>> Domain = 2;
    part keypad : Threads::Keypad;

    port order : EventDataPort { out :>> type : Pump::Order; }
    out port bolus : EventPort;

    connection orderOut : PortConnection connect keypad.order to order;
    connection bolusOut : PortConnection connect keypad.bolus to bolus;
  }

  part def DosingProcess :> Process {
    attribute :>> Domain = 3;
    part dosing : Threads::Dosing;

    port order : EventDataPort { in :>> type : Pump::Order; }
    in port bolus : EventPort;
    port line : DataPort { in :>> type : Pump::Line; }
    port command : EventDataPort { out :>> type : Pump::Command; }
    port status : DataPort { out :>> type : Pump::Status; }

    connection orderIn : PortConnection connect order to dosing.order;
    connection bolusIn : PortConnection connect bolus to dosing.bolus;
    connection lineIn : PortConnection connect line to dosing.line;
    connection commandOut : PortConnection connect dosing.command to command;
    connection statusOut : PortConnection connect dosing.status to status;
  }

  part def MotorProcess :> Process {
    attribute :>> Domain = 4;
    part motor : Threads::Motor;

    port command : EventDataPort { in :>> type : Pump::Command; }
    out port stroke : EventPort;

    connection commandIn : PortConnection connect command to motor.command;
    connection strokeOut : PortConnection connect motor.stroke to stroke;
  }

  // The display's outputs stand for hardware, so they lead nowhere in the model.
  part def DisplayProcess :> Process {
    attribute :>> Domain = 5;
    part display : Threads::Display;

    port command : EventDataPort { in :>> type : Pump::Command; }
    port status : DataPort { in :>> type : Pump::Status; }

    connection commandIn : PortConnection connect command to display.command;
    connection statusIn : PortConnection connect status to display.status;
  }

  // The sensor's `pressure` is unconnected too: it reads zero until a test writes it.
  part def SensorProcess :> Process {
    attribute :>> Domain = 6;
    part sensor : Threads::Sensor;

    in port stroke : EventPort;
    port line : DataPort { out :>> type : Pump::Line; }

    connection strokeIn : PortConnection connect stroke to sensor.stroke;
    connection lineOut : PortConnection connect sensor.line to line;
  }
}
