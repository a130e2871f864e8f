# SPIR-V and GLSL: what the validators say of them, and the kernels on whichever Vulkan device is here.

nx_add_cases(vulkan.cases FOLDERS tests/cases/gpu OPTIONS --device vulkan)
nx_add_cases(vulkan.cases.O0 FULL FOLDERS tests/cases/gpu OPTIONS --device vulkan -O0 --interp)
nx_add_cases(vulkan.glsl.cases FOLDERS tests/cases/gpu OPTIONS --device vulkan-glsl)
nx_add_test(vulkan.conform COMMAND nxc conform --device vulkan)
nx_add_test(vulkan.modules_and_errors COMMAND tests/vulkan/test_vulkan.py $<TARGET_FILE:nxc>)
