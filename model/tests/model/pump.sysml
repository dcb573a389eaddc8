package Units {
    private import HAMR::*;

    attribute Budget : Time = 5 [ms] .. 20 [ms] as Timing_Properties::Compute_Execution_Time;
    attribute First : CASE_Scheduling::Domain = 2 as CASE_Scheduling::Domain;

    enum def Command { enum Stop; Run; }

    part def Level :> Data {
        part litres : Base_Types::Integer_32;
        language "GUMBO" /*{ invariants inv Fits: 0 <= litres & litres <= 500 [s32]; }*/
    }

    part def History :> Array {
        part :>> Base_Type : Level;
        attribute :>> Dimensions = 4;
        attribute :>> Array_Size_Kind = Array_Size_Kinds::Fixed;
    }

    language "GUMBO" /*{
        library
            functions
                def high(level: Level): Boolean := level.litres > 400;
                @spec def plausible(history: History): Boolean;
    }*/
}

package Plant {
    private import HAMR::*;
    private import Units::*;

    abstract part def Task :> Thread {
        attribute :>> Dispatch_Protocol = Supported_Dispatch_Protocols::Periodic;
        attribute :>> Compute_Execution_Time = Units::Budget;
    }

    part def Gauge :> Task {
        attribute :>> Implementation_Language = Rust;
        attribute :>> Stack_Size = 64 [KiB];
        port level : EventDataPort { out :>> type : Level; }
    }

    part def Pump :> Thread {
        doc /* Drains the tank when it is nearly full. */
        attribute :>> Dispatch_Protocol = Sporadic;
        port level : EventDataPort { in :>> type : Level; attribute :>> Queue_Size = 3; }
        port command : DataPort { out :>> type : Command; }
        language "GUMBO" /*{
            state
                seen: History;
            integration
                assume Wet: level.litres > 0; // the intake is below the outlet
            initialize
                guarantee Idle: command == Command.Stop;
            compute
                modifies seen;
                guarantee Shifts "the newest reading comes first,
                                 |and the oldest is dropped":
                    (1 .. size(seen) - 1) -> forAll { in i; seen#(i) == In(seen)#(i - 1) };
                compute_cases
                    case Full: assume HasEvent(level) and Units::GUMBO__Library::high(level);
                               guarantee command == Units::Command.Run;
                handle level:
                    guarantee Kept: seen#(0) == level;
        }*/
    }

    part def GaugeProcess :> Process {
        attribute :>> Domain = First;
        port level : EventDataPort { out :>> type : Level; }
        part gauge : Gauge;
        connection c : PortConnection connect gauge.level to level;
    }

    part def PumpProcess :> Process {
        attribute :>> Domain = 7;
        port level : EventDataPort { in :>> type : Level; }
        part pump : Pump;
        connection c : PortConnection connect level to pump.level;
    }

    part def Drain :> System {
        port level : EventDataPort { in :>> type : Level; }
        part main : PumpProcess;
        connect level to main.level;
    }

    part def Cpu :> Processor {
        attribute :>> Frame_Period = 0.1 [s];
    }

    part def Top :> System {
        part cpu : Cpu;
        part drain : Drain;
        part sense : GaugeProcess;
        connection c : PortConnection connect sense.level to drain.level;
        allocation a : Deployment_Properties::Actual_Processor_Binding allocate sense to cpu;
        language "GUMBO" /*{
            composition nominal {
                components
                    gauge = sense.gauge;
                    pump = drain.main.pump;
                ports
                    level = gauge.level;
                    command = pump.command;
                state
                    seen = pump.seen;
                schema { split { sequence { gauge } }; label sensed; pump }
                abstract property Base { at sensed: HasEvent(level); }
                property Drains :> Base "a full tank is drained" {
                    after pump: '->:'(high(level), if true ? command == Command.Run else false);
                }
            }
        }*/
    }
}
