#include "diffusion/forms.h"
#include "diffusion/stencil.h"

const sw_field_kernels sw_field_portable = {iterate, survey, widen, narrow};
