#include "diffusion/forms.h"
#include "diffusion/stencil.h"
#include "diffusion/uphill.h"

const sw_field_kernels sw_field_portable = {iterate, survey, widen, narrow, uphill_steps};
