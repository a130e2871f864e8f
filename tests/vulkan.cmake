# SPIR-V and GLSL on whichever Vulkan device is here.

set(vulkan_cases tests/cases/gpu tests/cases/gpu_f64)
nx_add_cases(vulkan.cases FOLDERS ${vulkan_cases} OPTIONS --device vulkan)
nx_add_cases(vulkan.cases.O0 FULL FOLDERS ${vulkan_cases} OPTIONS --device vulkan -O0 --interp)
nx_add_cases(vulkan.glsl.cases FOLDERS ${vulkan_cases} OPTIONS --device vulkan-glsl)
nx_add_test(vulkan.conform COMMAND nxc conform --device vulkan)
nx_add_test(vulkan.glsl.conform COMMAND nxc conform --device vulkan-glsl)
# Lavapipe has f64, so those forms must run too.
set_tests_properties(vulkan.conform vulkan.glsl.conform PROPERTIES FAIL_REGULAR_EXPRESSION refused)
nx_add_test(vulkan.modules_and_errors COMMAND tests/vulkan/test_vulkan.py $<TARGET_FILE:nxc>)
