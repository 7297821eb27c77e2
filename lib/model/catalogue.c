// Every joint, element and sensor. A new one is a file that defines its PartType, and a line here.
#include "model/parts/builder.h"

#define JOINTS(X)                                                                                                      \
    X(fixed_joint)                                                                                                     \
    X(point_joint)                                                                                                     \
    X(planar_joint)                                                                                                    \
    X(hinge_joint)                                                                                                     \
    X(slide_joint)                                                                                                     \
    X(free_joint)                                                                                                      \
    X(dictated_joint)

#define ELEMENTS(X)                                                                                                    \
    X(wheel_element)                                                                                                   \
    X(winch_element)                                                                                                   \
    X(line_element)                                                                                                    \
    X(catenary_element)                                                                                                \
    X(rope_element)                                                                                                    \
    X(rod_element)                                                                                                     \
    X(pin_element)                                                                                                     \
    X(spring_element)                                                                                                  \
    X(damper_element)                                                                                                  \
    X(force_element)                                                                                                   \
    X(torque_element)                                                                                                  \
    X(friction_element)                                                                                                \
    X(drag_element)                                                                                                    \
    X(constraint_element)

#define SENSORS(X)                                                                                                     \
    X(gaussian_sensor)                                                                                                 \
    X(encoder_sensor)                                                                                                  \
    X(gyro_sensor)                                                                                                     \
    X(accelerometer_sensor)                                                                                            \
    X(load_cell_sensor)                                                                                                \
    X(range_sensor)                                                                                                    \
    X(marker_sensor)                                                                                                   \
    X(gnss_sensor)                                                                                                     \
    X(orientation_sensor)                                                                                              \
    X(imu_sensor)

#define DECLARE(type) extern const PartType type;
JOINTS(DECLARE)
ELEMENTS(DECLARE)
SENSORS(DECLARE)

const PartType *part_type(ModelSection section, int index) {
#define ADDRESS(type) &(type),
    static const PartType *const joints[] = {JOINTS(ADDRESS) NULL};
    static const PartType *const elements[] = {ELEMENTS(ADDRESS) NULL};
    static const PartType *const sensors[] = {SENSORS(ADDRESS) NULL};
    return (section == SECTION_BODIES ? joints : section == SECTION_ELEMENTS ? elements : sensors)[index];
}

const char *shared_keys(ModelSection section) {
    return section == SECTION_BODIES     ? "joint parent at orientation mass centre inertia"
           : section == SECTION_ELEMENTS ? "type"
                                         : "type sd offset period gate delay backlash";
}
