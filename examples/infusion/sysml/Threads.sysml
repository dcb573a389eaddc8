// The pump's five threads and their contracts, in the order in which they run.
//
// In an assumption, a state variable means its value before the dispatch. In a guarantee it
// means its value afterwards, and `In(x)` is the value before.
package Threads {
  private import HAMR::*;

  part def PeriodicThread :> Thread {
    attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
    attribute :>> Period = 1000 [ms];
  }

  part def RustThread :> PeriodicThread {
    attribute :>> Implementation_Language = Implementation_Languages::Rust;
  }

  // The nurse's keypad and the patient's bolus button. People press them when they like, so
  // the contract limits what is sent and says nothing about when.
  part def Keypad :> RustThread {
    port order : EventDataPort { out :>> type : Pump::Order; }
    out port bolus : EventPort;

    language "GUMBO" /*{
      integration
        guarantee orderInRange "The keypad takes no order beyond the pump's limits.":
          1 [i32] <= order.rate and order.rate <= 10 [i32] and
          1 [i32] <= order.volume and order.volume <= 500 [i32];
    }*/
  }

  // Decides how much the patient gets in each frame.
  part def Dosing :> RustThread {
    port order : EventDataPort { in :>> type : Pump::Order; }
    in port bolus : EventPort;
    port line : DataPort { in :>> type : Pump::Line; }
    port command : EventDataPort { out :>> type : Pump::Command; }
    port status : DataPort { out :>> type : Pump::Status; }

    language "GUMBO" /*{
      state
        rate: Base_Types::Integer_32;
        remaining: Base_Types::Integer_32;
        lockout: Base_Types::Integer_32;

      functions
        def bolusSize(): Base_Types::Integer_32 := 5 [i32];

        def lockoutFrames(): Base_Types::Integer_32 := 8 [i32];

        def lesser(a: Base_Types::Integer_32, b: Base_Types::Integer_32): Base_Types::Integer_32 :=
          if (a < b) ? a else b;

        def countedDown(n: Base_Types::Integer_32): Base_Types::Integer_32 :=
          if (n > 0 [i32]) ? n - 1 [i32] else 0 [i32];

        def canPush(tube: Pump::Line, left: Base_Types::Integer_32): Base_Types::Boolean :=
          tube == Pump::Line.Clear and left > 0 [i32];

        def pushes(c: Pump::Command, units: Base_Types::Integer_32): Base_Types::Boolean :=
          c.motion == Pump::Motion.Push and c.amount == units;

      integration
        assume orderInRange:
          1 [i32] <= order.rate and order.rate <= 10 [i32] and
          1 [i32] <= order.volume and order.volume <= 500 [i32];

        guarantee amountInRange:
          1 [i32] <= command.amount and command.amount <= 500 [i32];

      initialize
        guarantee startsEmpty:
          rate == 1 [i32] and remaining == 0 [i32] and lockout == 0 [i32];

        guarantee startsIdle:
          status == Pump::Status.Idle;

      compute
        assume stateInRange:
          1 [i32] <= rate and rate <= 10 [i32] and
          0 [i32] <= remaining and remaining <= 500 [i32] and
          0 [i32] <= lockout and lockout <= lockoutFrames();

        guarantee keepsRate "Only an order changes the rate.":
          (not HasEvent(order)) implies rate == In(rate);

        guarantee reportsBlocked:
          line == Pump::Line.Occluded implies status == Pump::Status.Blocked;

        guarantee reportsInfusing:
          canPush(line, remaining) implies status == Pump::Status.Infusing;

        guarantee reportsIdle:
          (line == Pump::Line.Clear and remaining == 0 [i32]) implies status == Pump::Status.Idle;

        compute_cases
          case newOrder "Loading a syringe takes the whole frame, and does not lift a lockout.":
            assume HasEvent(order);
            guarantee
              MustSend(command) and
              command.motion == Pump::Motion.Load and command.amount == order.volume and
              rate == order.rate and remaining == order.volume and
              lockout == countedDown(In(lockout));

          case held "Nothing is given from an empty syringe or into an occluded line.":
            assume (not HasEvent(order)) and (not canPush(line, remaining));
            guarantee
              NoSend(command) and
              remaining == In(remaining) and
              lockout == countedDown(In(lockout));

          case basalDose "A request during the lockout is dropped, not kept for later.":
            assume
              (not HasEvent(order)) and canPush(line, remaining) and
              ((not HasEvent(bolus)) or lockout > 0 [i32]);
            guarantee
              MustSend(command) and pushes(command, lesser(In(rate), In(remaining))) and
              remaining == In(remaining) - command.amount and
              lockout == countedDown(In(lockout));

          case bolusDose "A bolus comes on top of the basal dose, and starts the lockout.":
            assume
              (not HasEvent(order)) and canPush(line, remaining) and
              HasEvent(bolus) and lockout == 0 [i32];
            guarantee
              MustSend(command) and
              pushes(command, lesser(In(rate) + bolusSize(), In(remaining))) and
              remaining == In(remaining) - command.amount and
              lockout == lockoutFrames();
    }*/
  }

  // Moves the plunger, whose position is the volume left in the syringe.
  part def Motor :> RustThread {
    port command : EventDataPort { in :>> type : Pump::Command; }
    out port stroke : EventPort;

    language "GUMBO" /*{
      state
        plunger: Base_Types::Integer_32;

      integration
        assume amountInRange:
          1 [i32] <= command.amount and command.amount <= 500 [i32];

      initialize
        guarantee startsEmpty:
          plunger == 0 [i32];

      compute
        assume withinTravel "The plunger is never driven past the end of the syringe. No one
                            |thread can promise that: the composition shows it.":
          (HasEvent(command) and command.motion == Pump::Motion.Push) implies
            command.amount <= plunger;

        compute_cases
          case still:
            assume not HasEvent(command);
            guarantee plunger == In(plunger) and NoSend(stroke);

          case loading:
            assume HasEvent(command) and command.motion == Pump::Motion.Load;
            guarantee plunger == command.amount and NoSend(stroke);

          case pushing:
            assume HasEvent(command) and command.motion == Pump::Motion.Push;
            guarantee plunger == In(plunger) - command.amount and MustSend(stroke);
    }*/
  }

  // The front panel. It names no language, so it is written in C.
  part def Display :> PeriodicThread {
    port command : EventDataPort { in :>> type : Pump::Command; }
    port status : DataPort { in :>> type : Pump::Status; }
    port panel : DataPort { out :>> type : Pump::Panel; }
    out port chime : EventPort;

    language "GUMBO" /*{
      functions
        // A bar for every three units or part of three, as far as the gauge goes.
        def barsFor(units: Base_Types::Integer_32): Base_Types::Integer_32 :=
          if (units > 12 [i32]) ? 4 [i32] else (units + 2 [i32]) / 3 [i32];

      integration
        assume amountInRange:
          1 [i32] <= command.amount and command.amount <= 500 [i32];

        guarantee fitsTheGauge:
          0 [i32] <= panel.bars and panel.bars <= 4 [i32];

      initialize
        guarantee startsBlank:
          panel.lamp == Pump::Lamp.Dark and panel.bars == 0 [i32];

      compute
        guarantee darkWhenIdle:
          status == Pump::Status.Idle implies panel.lamp == Pump::Lamp.Dark;

        guarantee greenWhenInfusing:
          status == Pump::Status.Infusing implies panel.lamp == Pump::Lamp.Green;

        guarantee redWhenBlocked:
          status == Pump::Status.Blocked implies panel.lamp == Pump::Lamp.Red;

        compute_cases
          case quiet:
            assume not HasEvent(command);
            guarantee panel.bars == 0 [i32] and NoSend(chime);

          case announcesLoad:
            assume HasEvent(command) and command.motion == Pump::Motion.Load;
            guarantee panel.bars == 0 [i32] and MustSend(chime);

          case showsDose:
            assume HasEvent(command) and command.motion == Pump::Motion.Push;
            guarantee panel.bars == barsFor(command.amount) and NoSend(chime);
    }*/
  }

  // Watches the pressure in the line, in mmHg. A patient who bends an arm raises it for a
  // moment, so only a long run of strokes against high pressure counts as an occlusion.
  part def Sensor :> RustThread {
    port pressure : DataPort { in :>> type : Base_Types::Integer_32; }
    in port stroke : EventPort;
    port line : DataPort { out :>> type : Pump::Line; }

    language "GUMBO" /*{
      state
        strain: Base_Types::Integer_32;

      functions
        def pressureLimit(): Base_Types::Integer_32 := 300 [i32];

        def strainLimit(): Base_Types::Integer_32 := 20 [i32];

        def countedUp(n: Base_Types::Integer_32): Base_Types::Integer_32 :=
          if (n < strainLimit()) ? n + 1 [i32] else strainLimit();

      initialize
        guarantee startsClear:
          strain == 0 [i32] and line == Pump::Line.Clear;

      compute
        assume strainInRange:
          0 [i32] <= strain and strain <= strainLimit();

        guarantee clearBelowTheLimit:
          strain < strainLimit() implies line == Pump::Line.Clear;

        guarantee occludedAtTheLimit:
          strain == strainLimit() implies line == Pump::Line.Occluded;

        compute_cases
          case relieved:
            assume pressure <= pressureLimit();
            guarantee strain == 0 [i32];

          case straining:
            assume pressure > pressureLimit() and HasEvent(stroke);
            guarantee strain == countedUp(In(strain));

          case resting "Stopping the motor does not by itself clear an occlusion.":
            assume pressure > pressureLimit() and (not HasEvent(stroke));
            guarantee strain == In(strain);
    }*/
  }
}
