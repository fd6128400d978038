// conformance [GOOGLETEST FLAGS] SEED MILLISECONDS REJECTION FOLDER PLUGIN [REFERENCE]: the tests
// of `check`. One that would take longer than its share of MILLISECONDS tries fewer cases, and says
// how many. REJECTION is the declared kind. FOLDER holds the files shared with the driver.
#include "suite.h"

int main(int argc, char **argv) {
    testing::InitGoogleTest(&argc, argv);
    if (!GTEST_FLAG_GET(list_tests)) {
        arguments args = {argv + 1};
        seed = take_number(&args);
        allowance_ms = take_number(&args);
        rejection = take_text(&args);
        folder = take_text(&args);
        announce_start();
        subject = plugin_load(&args);
        if (*args.next != nullptr) {
            reference = plugin_load(&args);
        }
        witness_open(folder + "/witness");
    }
    return RUN_ALL_TESTS();
}
