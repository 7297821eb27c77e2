/* Sheave: the whole C interface. */
#ifndef SHEAVE_SHEAVE_H
#define SHEAVE_SHEAVE_H

#include <sheave/alarms.h>
#include <sheave/crowfoot.h>
#include <sheave/model.h>
#include <sheave/observer.h>
#include <sheave/simulator.h>
#include <sheave/smoother.h>

#endif
