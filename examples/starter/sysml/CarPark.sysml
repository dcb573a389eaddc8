// A car park with ten spaces. A counter at the gate tells a sign in the street how many are free.
package CarPark {
  private import HAMR::*;

  enum def Message {
    enum Spaces;
    enum Full;
  }

  part def Counter :> Thread {
    attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
    attribute :>> Period = 100 [ms];
    attribute :>> Implementation_Language = Implementation_Languages::Rust;

    // No thread feeds these two, so the tests play the cars.
    in port arrival : EventPort;
    in port departure : EventPort;
    port vacancies : DataPort { out :>> type : Base_Types::Integer_32; }

    // The contract, which is checked at every dispatch. `In(cars)` is the value before it.
    language "GUMBO" /*{
      state
        cars: Base_Types::Integer_32;

      initialize
        guarantee startsEmpty:
          cars == 0 [i32] and vacancies == 10 [i32];

      compute
        assume carsFit:
          0 [i32] <= cars and cars <= 10 [i32];

        guarantee reportsVacancies:
          vacancies == 10 [i32] - cars;

        compute_cases
          case entering "A full car park turns a car away.":
            assume HasEvent(arrival) and (not HasEvent(departure));
            guarantee cars == (if (In(cars) < 10 [i32]) ? In(cars) + 1 [i32] else 10 [i32]);

          case leaving:
            assume HasEvent(departure) and (not HasEvent(arrival));
            guarantee cars == (if (In(cars) > 0 [i32]) ? In(cars) - 1 [i32] else 0 [i32]);

          case steady:
            assume HasEvent(arrival) == HasEvent(departure);
            guarantee cars == In(cars);
    }*/
  }

  // A thread is in C unless it says otherwise.
  part def Sign :> Thread {
    attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
    attribute :>> Period = 100 [ms];

    port vacancies : DataPort { in :>> type : Base_Types::Integer_32; }
    port shown : DataPort { out :>> type : Message; }

    language "GUMBO" /*{
      compute
        assume neverNegative:
          vacancies >= 0 [i32];

        guarantee saysWhenFull:
          (shown == CarPark::Message.Full) == (vacancies == 0 [i32]);
    }*/
  }

  // Each thread has a process of its own, and the processes run by ascending domain.

  part def Gate :> Process {
    attribute :>> Domain = 2;
    part counter : Counter;

    port vacancies : DataPort { out :>> type : Base_Types::Integer_32; }
    connection vacanciesOut : PortConnection connect counter.vacancies to vacancies;
  }

  part def Street :> Process {
    attribute :>> Domain = 3;
    part sign : Sign;

    port vacancies : DataPort { in :>> type : Base_Types::Integer_32; }
    connection vacanciesIn : PortConnection connect vacancies to sign.vacancies;
  }

  part def Computer :> Processor {
    attribute :>> Frame_Period = 100 [ms];
    attribute :>> Clock_Period = 1 [ms];
  }

  part def Site :> System {
    part gate : Gate;
    part street : Street;
    part cpu : Computer;

    connection reports : PortConnection connect gate.vacancies to street.vacancies;

    allocation gateOnCpu : Deployment_Properties::Actual_Processor_Binding allocate gate to cpu;
    allocation streetOnCpu : Deployment_Properties::Actual_Processor_Binding allocate street to cpu;
  }
}
