package Latch {
    private import HAMR::*;

    enum def Level { enum Low; High; }

    part def Hold :> Thread {
        attribute :>> Dispatch_Protocol = Periodic;
        attribute :>> Implementation_Language = Rust;
        in port set : EventPort;
        port level : DataPort { out :>> type : Level; }
        language "GUMBO" /*{
            state
                held: Level;
            compute
                guarantee Sets: HasEvent(set) implies level == Level.High;
        }*/
    }

    part def Cpu :> Processor { attribute :>> Frame_Period = 1 [s]; }

    part def Top :> System {
        part cpu : Cpu;
        part p : Process { attribute :>> Domain = 2; part hold : Hold; }
    }
}
