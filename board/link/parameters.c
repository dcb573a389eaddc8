/* The room for run parameters. The driver finds it by name in a linked image and fills it. */
const char hyperstep_parameters[PARAMETERS_CAPACITY] = {0};
